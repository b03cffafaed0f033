"""The audit of topic settings, in files or on a cluster."""
