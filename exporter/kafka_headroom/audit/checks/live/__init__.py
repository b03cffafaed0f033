"""Checks that need a running cluster."""
