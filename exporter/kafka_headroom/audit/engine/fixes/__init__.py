"""Makes the fixes that the checks suggest, each on its own, safe to apply together."""
