"""Logs with known segments on a real broker. A segment closes by record time, so nothing sleeps."""

import time

from lab.traffic import unique
from lab.waiting import eventually

SEGMENT_SECONDS = 60
RATIO = "min.cleanable.dirty.ratio"
HELD = {"cleanup.policy": "compact", "segment.ms": SEGMENT_SECONDS * 1000, RATIO: 1}


class Log:
    """One partition, back-dated by an hour. The cleaner stays away until `clean`, unless the config says otherwise."""

    def __init__(self, kafka, traffic, config=None):
        self.kafka, self.traffic = kafka, traffic
        self.topic = traffic.create(unique("advice"), HELD | (config or {}))
        self.time = time.time() - 3600

    def write(self, keys, value=b"value"):
        self.traffic.produce(self.topic, [self.time] * len(keys), keys=keys, value=value)
        return self

    def segment(self, keys, value=b"value"):
        """Closes the segment before it."""
        self.time += SEGMENT_SECONDS + 1
        return self.write(keys, value)

    def clean(self):
        """Returns once a pass has reached the active segment."""
        self.traffic.alter(self.topic, {RATIO: 0.0})
        active = max(int(file.stem) for file in (self.kafka.dir / "data1" / f"{self.topic}-0").glob("*.log"))
        checkpoints = self.kafka.dir / "data1" / "cleaner-offset-checkpoint"
        eventually(lambda: f"{self.topic} 0 {active}" in checkpoints.read_text().splitlines())
        return self

    def alter(self, config):
        self.traffic.alter(self.topic, config)
        return self


def keys(count, times=1, prefix="secret-key"):
    return [f"{prefix}-{number}" for number in range(count)] * times
