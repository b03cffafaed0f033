"""Lists and reads files, on disk or at a Git revision."""
