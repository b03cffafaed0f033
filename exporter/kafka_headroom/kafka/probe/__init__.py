"""Connecting step by step, so that `doctor` can say where it fails."""
