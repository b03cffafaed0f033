"""Small simulated clusters, and short ways to look at them."""

import numpy as np

from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator

START = 1_800_000_000
START_MS = START * 1000
MINUTE, HOUR, DAY = 60, 3600, 86400
COMPACTED = {"cleanup.policy": "compact", "segment.ms": 60_000, "min.cleanable.dirty.ratio": 0}


def one_topic(config=None, producer=None, groups=None, **scenario):
    """The topic is `t`, and every group reads it."""
    groups = {name: {"topics": ["t"], **fields} for name, fields in (groups or {}).items()}
    topics = {"t": {"config": config or {}, "producer": producer}}
    return Simulator(scenario_from(topics=topics, groups=groups, **scenario), START)


def write(simulator, text, **fields):
    """`A:1 B:null`. Returns the offsets."""
    pairs = ([None if part == "null" else part for part in word.split(":")] for word in text.split())
    return simulator.write("t", [{"key": key, "value": value, **fields} for key, value in pairs])


def roll(simulator, text):
    """Write into a new segment of a COMPACTED topic, and give the cleaner its turn."""
    simulator.advance(2 * MINUTE)
    write(simulator, text)
    simulator.advance(MINUTE)


def log(simulator):
    return simulator.partition("t").log


def offsets_left(simulator):
    pieces = log(simulator).pieces(log(simulator).start, log(simulator).end)
    return [o for piece in pieces for o in range(piece.base, piece.end) if piece.first_from(o) == o]


def bases(simulator):
    return [segment.base for segment in log(simulator).segments]


def list_offset(simulator, time_ms, **options):
    simulator.topology(NameFilter())
    reply = simulator.offsets(np.array([0]), time_ms, **options)
    return int(reply.offset[0]), int(reply.timestamp_ms[0])


def commit_of(simulator, group="g"):
    simulator.topology(NameFilter())
    offsets = simulator.commits([group]).offset.tolist()
    return offsets[0] if offsets else None


def losses(simulator):
    return [(loss.cause, loss.start_offset, loss.end_offset, loss.first_at - START) for loss in simulator.true_losses()]
