"""One module to a format of YAML, JSON or plain text."""
