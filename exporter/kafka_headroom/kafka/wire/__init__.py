"""Connections to brokers, and the encoding and decoding of Kafka's protocol."""
