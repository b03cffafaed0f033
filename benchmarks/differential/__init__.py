"""The simulator against a real broker: `python -m benchmarks.differential`."""
