"""Runs checks on topics, and applies ignores, approvals and baselines."""
