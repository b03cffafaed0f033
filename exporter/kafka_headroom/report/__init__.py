"""Results as tables, JSON and metrics text."""
