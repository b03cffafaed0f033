"""A simulated topic."""

from dataclasses import dataclass, field

from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.simulator.clients.producer import Producer
from kafka_headroom.simulator.cluster.partition import Partition


@dataclass(eq=False)
class Topic:
    name: str
    id: str
    replicas: int
    first_broker: int  # an index into the brokers, for partition 0
    config: TopicConfig
    producer: Producer
    first_rate: float  # what a group's relative speed refers to; 0 until the topic has had a producer
    partitions: list[Partition] = field(default_factory=list)
