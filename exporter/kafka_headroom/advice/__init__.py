"""The reasoning behind explain, plan and doctor."""
