"""Scenario files: their format, and the built-in ones."""
