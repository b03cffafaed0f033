"""Reading `--set`, and refusing what the broker would refuse."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.checks.file.intended_value import intended_value
from kafka_headroom.audit.engine.subjects.scope import least_version
from kafka_headroom.audit.engine.subjects.values import LOCAL_LIMITS, TIERED, canonical, from_units, spelled
from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster import kafka_settings as kafka
from kafka_headroom.model.cluster.topic_config import Limits

_SAME_AS_TOTAL = -2


def parse_changes(assignments: Sequence[str]) -> dict[str, str]:
    """What can be judged without the cluster. The value of an unknown key may be a secret, so is never quoted."""
    changes: dict[str, str] = {}
    for assignment in assignments:
        key, equals, value = (kafka.trimmed(part) for part in assignment.partition("="))
        if not (key and equals):
            raise UserError("--set takes KEY=VALUE, such as --set retention.ms=86400000")
        if value.startswith("[") and value.endswith("]"):  # as kafka-configs wants a list
            value = value[1:-1]
        if key in kafka.SETTINGS:
            value = from_units(key, value) or value
            _check_value(key, value)
            if kafka.SETTINGS[key].kind in (kafka.Kind.LONG, kafka.Kind.INT, kafka.Kind.POLICY):
                value = canonical(key, value)
        if changes.setdefault(key, value) != value:
            raise UserError(f"--set gives {key!r} two different values; keep one")
    return changes


def _check_value(key: str, value: str) -> None:
    if form := kafka.refusal(key, value):
        if "=" in value:
            raise UserError(f"{key} must be {form}; to change several settings, repeat --set")
        meant = intended_value(key, value)
        raise UserError(f"{key} must be {form}, not {value!r}" + (f"; write {spelled(key, meant)}" if meant else ""))


def check_against_cluster(subject: Subject, changes: Mapping[str, str]) -> None:
    for key, value in changes.items():
        _check_key(subject, key)
        if not value.isprintable() or {"[", "]"} & set(value):
            raise UserError(f"the value of {key} holds brackets or control characters, which kafka-configs cannot pass")
    broker = next(iter(subject.live.broker_configs.values()), {})
    size = kafka.parse_integer(changes.get("segment.bytes", ""))
    too_small = size is not None and size < kafka.SMALLEST_SEGMENT_BYTES
    if too_small and least_version(broker) >= kafka.SMALLEST_SEGMENT_SINCE:
        raise UserError(f"these brokers refuse a segment.bytes under {kafka.SMALLEST_SEGMENT_BYTES} (1 MiB)")
    values = {**subject.config.values, **changes}
    if kafka.lag_conflict(values):
        raise UserError("the broker refuses a min.compaction.lag.ms above max.compaction.lag.ms; change the other too")
    _check_tiering(subject, values, broker)


def _check_key(subject: Subject, key: str) -> None:
    """A broker lists every setting that it takes, its vendor's too."""
    listed = subject.config.values
    if key in listed:
        return
    if spec := kafka.SETTINGS.get(key):
        lists_all = "file.delete.delay.ms" in listed
        if lists_all and (spec.removed_in or spec.since > (0, 0)) and not key.startswith("internal."):
            how, (major, minor) = ("was removed in", spec.removed_in) if spec.removed_in else ("came with", spec.since)
            raise UserError(f"these brokers have no setting {key}, which {how} Kafka {major}.{minor}")
    elif key in kafka.TOPIC_KEY_OF:
        raise UserError(f"{key} is a broker's setting; on a topic it is {kafka.TOPIC_KEY_OF[key]}")
    else:
        nearest = get_close_matches(key.lower().replace("_", "."), {*kafka.SETTINGS, *listed}, n=1)
        raise UserError(f"topics here have no setting {key!r}" + (f"; did you mean {nearest[0]}?" if nearest else ""))


def _check_tiering(subject: Subject, values: Mapping[str, str], broker: Mapping[str, str]) -> None:
    """By Apache Kafka's rules. A vendor's own tiering has others."""
    after = Limits.of(values)
    if "true" not in (subject.text(TIERED).strip().lower(), values.get(TIERED, "").strip().lower()):
        return
    if not after.tiered:
        if subject.limits.tiered and values.get("remote.log.delete.on.disable", "").lower() != "true":
            raise UserError(
                f"the broker refuses to turn {TIERED} off without remote.log.delete.on.disable=true, which deletes"
                " the remote data; remote.log.copy.disable=true only stops the copying"
            )
        return
    if broker.get("remote.log.storage.system.enable") == "false":
        raise UserError(f"the broker refuses {TIERED}=true, since remote.log.storage.system.enable is off")
    if after.compacts and not (subject.limits.tiered and subject.limits.compacts):  # some vendors allow both
        raise UserError("the broker refuses a topic that is both tiered and compacted")
    for local_key, total_key in LOCAL_LIMITS.items():
        local, total = (kafka.parse_integer(values.get(key, "")) for key in (local_key, total_key))
        if (
            local is not None
            and total is not None
            and local != _SAME_AS_TOTAL
            and total >= 0
            and not 0 <= local <= total
        ):
            raise UserError(
                f"the broker refuses a {local_key} ({local}) above {total_key} ({total}); add --set {local_key}=-2"
            )
