"""The sources of positions that are not kept in Kafka's consumer groups."""
