"""One reason to a file. Each `find` gives a Reason only where it applies."""
