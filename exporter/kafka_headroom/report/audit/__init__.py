"""The audit's result in each of its formats."""
