"""Checks that need a definition alone. They run on live topics too."""
