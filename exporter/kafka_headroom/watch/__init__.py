"""One poll, and what is remembered between polls."""
