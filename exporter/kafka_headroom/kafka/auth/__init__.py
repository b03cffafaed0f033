"""TLS and SASL settings, read from librdkafka's or Java's client properties, for both Kafka clients."""

from kafka_headroom.kafka.auth.security import Security, load_security

__all__ = ["Security", "load_security"]
