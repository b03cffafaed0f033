"""One security input, in librdkafka's names or Java's, for both Kafka clients."""

from kafka_headroom.kafka.auth.security import Security, load_security

__all__ = ["Security", "load_security"]
