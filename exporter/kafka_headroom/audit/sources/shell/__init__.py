"""Kafka commands in shell scripts, which are followed and never run."""
