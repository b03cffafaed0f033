"""A scenario: a cluster, its traffic and what happens to it."""

from typing import Literal

from pydantic import Field

from kafka_headroom.simulator.scenario.events import Event
from kafka_headroom.simulator.scenario.fields import BrokerSettings, Duration, GroupName, Size, Spec, TopicName
from kafka_headroom.simulator.scenario.lessons import Lesson
from kafka_headroom.simulator.scenario.specs import GroupSpec, TopicSpec


class Scenario(Spec):
    """A kafka-headroom scenario."""

    version: Literal[1]
    """Of this format."""
    name: str = "scenario"
    """By default the file's name."""
    description: str = Field(default_factory=str)
    seed: int = 0
    history: Duration = 0
    """How long the cluster has run before second 0."""
    duration: Duration = 3600
    """How long `simulate` runs it."""
    at: Duration = 0
    """When `status`, `explain` and the other one-shot commands look at it."""
    speed: float = Field(default=60, gt=0, le=1_000_000)
    """Simulated seconds for each real one in `demo`."""
    latency: Duration = 0
    """How far the clock moves during each request."""
    brokers: int = Field(default=1, ge=1, le=100)
    disk: Size | None = 10 << 40
    """Each broker's volume. With null the brokers do not tell, as before Kafka 3.3."""
    broker_config: BrokerSettings = Field(default_factory=dict)
    """Kafka's broker settings, the same on every broker."""
    topics: dict[TopicName, TopicSpec] = Field(default_factory=dict)
    groups: dict[GroupName, GroupSpec] = Field(default_factory=dict)
    events: list[Event] = Field(default_factory=list)
    lessons: dict[TopicName, Lesson] = Field(default_factory=dict)
    """Shown by `demo` on each topic's page."""
