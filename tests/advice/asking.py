"""`explain` and `plan` in this process, on any Cluster."""

import re
from contextlib import closing, contextmanager

from kafka_headroom.advice.explain.explanation import explain
from kafka_headroom.advice.plan.changes import parse_changes
from kafka_headroom.advice.plan.plan import plan
from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.simulator.scenario.file import scenario_from
from kafka_headroom.simulator.simulator import Simulator


def simulated(config=None, producer=None, partitions=1, **scenario):
    """With one topic, `t`."""
    topic = {"config": config or {}, "partitions": partitions} | ({"producer": producer} if producer else {})
    return Simulator(scenario_from(topics={"t": topic}, **scenario), start=1.8e9)


@contextmanager
def connected(kafka):
    with closing(BrokerCluster([kafka.bootstrap], 30, Security.plaintext())) as cluster:
        yield cluster


def subject(cluster, topic="t"):
    monitor = Monitor(cluster, WatchOptions(topics=NameFilter(re.compile(re.escape(topic))), one_shot=True))
    snapshot = monitor.poll()
    return Subject.named(topic, cluster, snapshot, LiveView(lambda _: cluster).of(snapshot))


def explained(cluster, topic="t"):
    return explain(subject(cluster, topic))


def reasons(cluster, topic="t"):
    return {reason.name: reason.certainty for reason in explained(cluster, topic).reasons}


def planned(cluster, *assignments, topic="t", downtime=None):
    return plan(subject(cluster, topic), parse_changes(assignments), downtime, Auditor(checks=CHECKS))
