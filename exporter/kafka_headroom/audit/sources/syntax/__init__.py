"""Parses YAML, JSON and templates into values that know their file and line."""
