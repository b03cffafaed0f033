"""Bytes to and from brokers. Nothing here knows about rows or polls."""
