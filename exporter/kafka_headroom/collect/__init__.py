"""Asks a Cluster, and returns an Observation. It does all the talking, and keeps its own caches."""
