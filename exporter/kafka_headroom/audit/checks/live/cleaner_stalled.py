from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import UnknownError
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.text.units import format_bytes

_LARGE = 1 << 30


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    if not settings.compacts:
        return
    if topic.replica_spread is None and topic.size_bytes is None:
        raise UnknownError("the cluster does not show sizes")
    spread = topic.replica_spread
    if spread and spread.largest_bytes > _LARGE and spread.largest_bytes >= 10 * spread.smallest_bytes:
        message = (
            f"Partition {spread.partition} holds {format_bytes(spread.largest_bytes)} on broker"
            f" {spread.largest_broker}, and {format_bytes(spread.smallest_bytes)} on another replica that is in sync."
        )
        yield Problem(message, subject=f"broker {spread.largest_broker}")


CHECK = Check(
    name="cleaner-stalled",
    level=Level.WARNING,
    what="A replica of a compacted partition is over 1 GiB and 10 times the size of another that is in sync.",
    why=(
        "That broker's cleaner has probably died or given up on the partition. The replica grows without end, and"
        " is slow to load when it becomes the leader."
    ),
    fix="Look for errors in that broker's log-cleaner.log, check its cleaner threads and disk, and restart it.",
    bad="80 GiB on broker 1, and 90 MiB on brokers 2 and 3.",
    good="About 90 MiB on all three.",
    on_live=_on_live,
)
