"""Readers of topic files, one module to a format."""
