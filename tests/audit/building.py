"""Topics in the notation of the checks' own examples: `name=orders replicas=3 retention.ms=1000 | name=other`.

`?` is a value that cannot be resolved, and `...` says that other keys may be set.
"""

import math
import shlex
from dataclasses import replace
from datetime import date

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.config.audit import AuditSections
from kafka_headroom.model.audit.definition import BrokerDefinition, Declared, Location, Setting, TopicDefinition
from kafka_headroom.model.audit.live import Impact, LiveCluster, LiveTopic
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import Source, TopicConfig
from kafka_headroom.model.forecast.consumer import Cause, Consumer, Deadline, Doubt, Risk, State
from kafka_headroom.text.units import DAY

NOW = 1_900_000_000.0
TODAY = date(2030, 3, 17)
HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS
_FLAGS = ("conditional", "patch", "kept_on_removal", "recreated_on_partition_cut", "redpanda")


def declared(text):
    """Each topic takes 100 lines of its file, and each of its words one."""
    result = Declared()
    for index, part in enumerate(filter(str.strip, text.split("|"))):
        words = dict(word.partition("=")[::2] for word in shlex.split(part))
        path, first = words.pop("path", "topics.yaml"), 100 * index + 1
        settings = {
            key: Setting(None if value == "?" else value, Location(path, line))
            for line, (key, value) in enumerate(words.items(), first + 1)
        }
        plain = {
            key: settings.pop(key).value
            for key in ("name", "cluster", "identity", "namespace", "brokers", "version")
            if key in settings
        }
        broker = {key.removeprefix("broker:"): settings.pop(key) for key in words if key.startswith("broker:")}
        if is_broker := bool(broker or plain.keys() & {"brokers", "version"}):
            count = int(plain.get("brokers", 0)) or None
            result.brokers.append(
                BrokerDefinition(broker, Location(path, first), plain.get("cluster"), count, plain.get("version"))
            )
        if settings or "name" in plain or not is_broker:
            topic = TopicDefinition(
                name=plain.get("name", "orders"),
                cluster=plain.get("cluster"),
                identity=plain.get("identity"),
                namespace=plain.get("namespace"),
                partitions=settings.pop("partitions", None),
                replication_factor=settings.pop("replicas", None),
                configs_complete=not settings.pop("...", None),
                location=Location(path, first),
                **{flag: bool(settings.pop(flag, None)) for flag in _FLAGS},
            )
            result.topics.append(replace(topic, configs=settings))
    return result


def auditor(**options):
    return Auditor(AuditSections(**options), today=TODAY, checks=CHECKS)


def audit(text, live=None, **options):
    """Of `topics`, or of `before -> after`."""
    before, arrow, after = text.rpartition("->")
    return auditor(**options).files(declared(after), declared(before) if arrow else None, live)


def found(result, check):
    return [finding for finding in result.findings if finding.check == check]


def level(result, check):
    """The worst, or None if the check does not fire."""
    return next((finding.level for finding in found(result, check)), None)


def skipped(result, check):
    return sum(skip.count for skip in result.skipped if skip.check == check)


def config(overrides="", broker=""):
    own, inherited = (dict(word.split("=") for word in text.split()) for text in (overrides, broker))
    defaults = {**DEFAULTS, **inherited}
    return TopicConfig(
        defaults | own, dict.fromkeys(own, Source.TOPIC), {key: defaults[key] for key in own if key in defaults}
    )


def live_topic(overrides="", name="orders", broker="", **fields):
    usual = {"partitions": 3, "replication_factor": 3, "start_offset": 0, "end_offset": 100, "size_bytes": 5000}
    return LiveTopic(name, **{"config": config(overrides, broker), "stuck_transactions": (), **usual, **fields})


def cluster(*topics, impact=Impact(0, {}), sample=None, brokers=3, broker_configs=None):  # noqa: B008
    return LiveCluster("id", NOW, brokers, topics, lambda *_: impact, lambda _: sample, broker_configs or {})


def reader(risk=Risk.OK, state=State.STOPPED, lost=0, lag=500, left_behind=False, **headrooms):
    causes = {Cause[name.upper()]: Deadline(0, seconds, DAY, seconds, 0.9) for name, seconds in headrooms.items()}
    worst = min(causes, key=lambda cause: causes[cause].headroom_seconds, default=None)
    return Consumer(
        group="billing",
        topic="orders",
        owner=None,
        state=state,
        risk=risk,
        stale=False,
        why_unknown=Doubt.NONE,
        uncommitted_partitions=0,
        left_behind=left_behind,
        last_active=None,
        lag_offsets=lag,
        lag_seconds=math.nan,
        lost_offsets=lost,
        cause=worst,
        causes=causes,
    )


def sample(records=10_000, age=30 * DAY):
    stamp = int((NOW - age) * 1000)
    return RecordSample(0, 10_000, records, 0, records, 0, None, stamp, stamp)


def strimzi(name="orders", partitions=3, replicas=3, cluster="main", **configs):
    """A KafkaTopic whose first config is on line 12. `retention_ms` stands for `retention.ms`."""
    lines = "".join(f"    {key.replace('_', '.')}: {value}\n" for key, value in configs.items())
    return (
        "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: resource\n"
        f"  labels:\n    strimzi.io/cluster: {cluster}\nspec:\n  topicName: {name}\n"
        f"  partitions: {partitions}\n  replicas: {replicas}\n" + (f"  config:\n{lines}" if lines else "")
    )
