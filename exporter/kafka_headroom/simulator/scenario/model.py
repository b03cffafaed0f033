"""A scenario: a cluster, its traffic and what happens to it."""

from typing import Literal

from pydantic import Field

from kafka_headroom.simulator.scenario.events import Event
from kafka_headroom.simulator.scenario.fields import BrokerSettings, Duration, GroupName, Size, Spec, TopicName
from kafka_headroom.simulator.scenario.lessons import Lesson
from kafka_headroom.simulator.scenario.specs import GroupSpec, TopicSpec


class Scenario(Spec):
    """A cluster, its traffic and what happens to it."""

    version: Literal[1]
    """Of this format: 1."""
    name: str = "scenario"
    """By default the file's name."""
    description: str = Field(default_factory=str)
    """Shown by `simulate` and `demo`."""
    seed: int = 0
    """Decides noise, segment jitter and topic ids."""
    history: Duration = 0
    """How long the cluster has run before second 0."""
    duration: Duration = 3600
    """How long `simulate` and `replay` run it."""
    at: Duration = 0
    """When `status`, `explain` and the other one-shot commands look at it."""
    speed: float = Field(default=60, gt=0, le=1_000_000)
    """Simulated seconds for each real one in `demo`."""
    latency: Duration = 0
    """How far the clock moves during each request."""
    brokers: int = Field(default=1, ge=1, le=100)
    """They are numbered from 1."""
    disk: Size | None = 10 << 40
    """Each broker's volume, in bytes or like `500GiB`; 10 TiB by default. With null the brokers do not tell."""
    broker_config: BrokerSettings = Field(default_factory=dict)
    """Kafka's settings, for every broker. Those of retention, the cleaner, commits and topics' defaults take effect."""
    topics: dict[TopicName, TopicSpec] = Field(default_factory=dict)
    """A topic under each name."""
    groups: dict[GroupName, GroupSpec] = Field(default_factory=dict)
    """A group under each name."""
    events: list[Event] = Field(default_factory=list)
    """In any order. Those at one time happen as listed."""
    lessons: dict[TopicName, Lesson] = Field(default_factory=dict)
    """A lesson under a topic's name, which `demo` shows on that topic's page."""
