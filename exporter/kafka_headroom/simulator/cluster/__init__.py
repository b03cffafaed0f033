"""The simulated brokers, topics, partitions, replicas and consumer groups."""
