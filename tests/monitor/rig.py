"""A Monitor on the simulator, with a ledger."""

import re

from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.store.in_memory import InMemoryStore

MINUTE, HOUR, DAY = 60, 3600, 86400
START = 1_800_000_000


def keeps(seconds, **more):
    """A topic config; other keys have underscores for dots."""
    retention = -1 if seconds is None else int(seconds * 1000)
    segment = {"segment.ms": retention // 12} if seconds else {}
    return {"retention.ms": retention, **segment, **{key.replace("_", "."): value for key, value in more.items()}}


def consumers_of(snapshot):
    pairs = snapshot.pairs
    return {pairs.names[index][:2]: pairs.consumer(index) for index in pairs.riskiest_first}


def unknown_of(snapshot):
    counts = {}
    for unknown in snapshot.unknown:
        counts[unknown.kind.value] = counts.get(unknown.kind.value, 0) + unknown.count
    return counts


class Rig:
    def __init__(self, options=None, interval=30, **scenario):
        self.sim = Simulator(scenario_from(**scenario), start=START)
        self.store, self.options, self.interval = InMemoryStore(), options or WatchOptions(), interval
        self.restart()

    @classmethod
    def reading(cls, config, *, history="2h", producer=None, partitions=1, group=None, **rest):
        """The group `g` has been reading the topic `t`."""
        topic = {"partitions": partitions, "config": config, "producer": producer or {"rate": 10}}
        return cls(history=history, topics={"t": topic}, groups={"g": {"topics": ["t"], **(group or {})}}, **rest)

    def restart(self):
        self.monitor = Monitor(self.sim, self.options, self.store)

    def poll(self):
        self.snapshot = self.monitor.poll()
        return self

    def run(self, seconds, each=None):
        """Wait, then poll, for that long. Returns what `each` gave after every poll."""
        seen = []
        for _ in range(round(seconds / self.interval)):
            self.sim.advance(self.interval)
            self.poll()
            seen.append(each() if each else None)
        return seen

    def live(self):
        return LiveView(lambda _: self.sim).of(self.snapshot)

    def consumer(self, group="g", topic="t"):
        return self.consumers[group, topic]

    def risk(self, group="g", topic="t"):
        return self.consumer(group, topic).risk.label

    def state(self, group="g", topic="t"):
        return self.consumer(group, topic).state.label

    def deadline(self, cause="time", group="g", topic="t"):
        return next((each for kind, each in self.consumer(group, topic).causes.items() if kind.label == cause), None)

    @property
    def consumers(self):
        return consumers_of(self.snapshot)

    @property
    def unknown(self):
        return unknown_of(self.snapshot)

    @property
    def losses(self):
        rows = sorted(self.store.losses(), key=lambda loss: (loss.partition, loss.start_offset))
        return [(row.start_offset, row.end_offset, row.certainty, row.cause) for row in rows]


def expecting(pattern):
    return WatchOptions(expect_groups=re.compile(pattern))
