"""The simulator against a real broker: `python -m lab.differential`."""
