"""Hides the findings that a team has accepted: ignores, approvals and baselines."""
