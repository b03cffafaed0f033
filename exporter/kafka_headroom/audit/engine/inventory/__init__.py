"""Builds the topics and brokers that checks look at, from files or from a live cluster."""
