"""A Monitor on a real broker, with a ledger."""

import re
from contextlib import closing, contextmanager

from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.store.in_memory import InMemoryStore
from lab.waiting import eventually
from tests.end_to_end.watching import member, read
from tests.monitor.rig import consumers_of


class Watch:
    """Of one topic. A group has the topic's name unless it is given another."""

    def __init__(self, cluster, topic, **options):
        self.cluster, self.topic, self.store = cluster, topic, InMemoryStore()
        self.options = WatchOptions(topics=NameFilter(re.compile(topic)), **options)
        self.restart()

    def restart(self):
        self.monitor = Monitor(self.cluster, self.options, self.store)

    def poll(self, times=1):
        for _ in range(times):
            self.snapshot = self.monitor.poll()
        return self

    def until(self, probe, seconds=60):
        return eventually(lambda: probe(self.poll()), seconds)

    def consumer(self, group=None):
        return consumers_of(self.snapshot).get((group or self.topic, self.topic))

    def losses(self, group=None):
        rows = [row for row in self.store.losses() if row.group == (group or self.topic)]
        rows.sort(key=lambda row: (row.first_seen, row.start_offset))
        return [(row.partition, row.start_offset, row.end_offset, row.certainty, row.cause) for row in rows]


@contextmanager
def holding(traffic, group, topic, **settings):
    """A member that has its partitions, and reads only when told to."""
    with closing(member(traffic, group, topic, **settings)) as consumer:
        eventually(lambda: consumer.poll(0.1) or consumer.assignment())
        yield consumer


def read_and_leave(traffic, group, topic, count, **settings):
    with closing(member(traffic, group, topic, **settings)) as consumer:
        read(consumer, count)
