"""The audit: one check to a file, with its own explanation."""
