"""The Cluster protocol on real brokers."""
