"""What the demo's pages tell about a topic of a scenario."""

from pydantic import Field

from kafka_headroom.simulator.scenario.events import Event
from kafka_headroom.simulator.scenario.fields import Spec


class Fix(Spec):
    """A button that plays events. Their `at` counts from the press, and the clock jumps ahead to each."""

    label: str = Field(min_length=1)
    events: list[Event] = Field(min_length=1)


class Lesson(Spec):
    watch: str
    """What to look at."""
    why: str
    """Why Kafka does that."""
    prevent: str
    """What would have prevented it."""
    fix: Fix | None = None
