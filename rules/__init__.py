"""The alert rules, with the default thresholds filled in."""
