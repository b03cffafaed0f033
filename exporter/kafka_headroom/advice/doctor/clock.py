"""This machine's clock against the brokers'. No request returns the time, but brokers stamp some records."""

from collections.abc import Callable, Mapping

import numpy as np

from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP, Cluster
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.diagnosis import Outcome, Step
from kafka_headroom.text.units import format_duration

TOLERANCE_SECONDS = 10
_BROKER_STAMPED = ("__consumer_offsets", "__transaction_state")
_MAX_ROWS = 500
_LOOKS, _PAUSE_SECONDS = 6, 0.25


def clock_step(
    cluster: Cluster, topology: Topology, configs: Mapping[str, TopicConfig | Fault], pause: Callable[[float], None]
) -> Step:
    stamped = [topology.rows_of(name) for name in topology.topics if _brokers_stamp(name, configs.get(name))]
    if not stamped:
        return Step("clock", Outcome.UNKNOWN, "no visible topic is stamped by the brokers, so skew cannot be measured")
    rows = np.concatenate(stamped)[:_MAX_ROWS]
    began, before = cluster.now(), cluster.offsets(rows, MAX_TIMESTAMP).timestamp_ms
    if (lead := before.max() / 1000 - cluster.now()) > TOLERANCE_SECONDS:
        return _skewed(f"at least {format_duration(lead)} behind", "too high")
    for _ in range(_LOOKS):
        pause(_PAUSE_SECONDS)
        after = cluster.offsets(rows, MAX_TIMESTAMP).timestamp_ms
        # These were written between `began` and now.
        if len(fresh := after[(before >= 0) & (after > before)] / 1000):
            if (lead := fresh.max() - cluster.now()) > TOLERANCE_SECONDS:
                return _skewed(f"about {format_duration(lead)} behind", "too high")
            if (lag := began - fresh.min()) > TOLERANCE_SECONDS:
                return _skewed(f"about {format_duration(lag)} ahead of", "too low")
            return Step("clock", Outcome.OK, f"within {TOLERANCE_SECONDS}s of the brokers'")
    return Step("clock", Outcome.UNKNOWN, "the brokers stamped no new record meanwhile, so skew cannot be measured")


def _brokers_stamp(topic: str, config: TopicConfig | Fault | None) -> bool:
    stamp = config.values.get("message.timestamp.type") if isinstance(config, TopicConfig) else None
    return topic in _BROKER_STAMPED or stamp == "LogAppendTime"


def _skewed(how: str, effect: str) -> Step:
    return Step(
        "clock",
        Outcome.WARNING,
        f"this machine's clock is {how} a broker's",
        fix="synchronise both clocks with NTP",
        without=f"accuracy, since headroom is {effect} by as much",
    )
