"""Every metric family, declared once. The text of /metrics and the tables of docs/metrics.md both come from here."""

from dataclasses import dataclass

PREFIX = "kafka_headroom_"


@dataclass(frozen=True)
class Family:
    name: str
    help: str
    labels: tuple[str, ...] = ()  # beyond those of its section
    note: str = ""  # for the docs only
    digits: int = 3

    @property
    def header(self) -> str:
        kind = "counter" if self.name.endswith("_total") else "gauge"
        return f"# HELP {self.name} {self.help}\n# TYPE {self.name} {kind}\n"


class Section:
    """Families that share labels, and one table in the docs."""

    def __init__(self, title: str, labels: tuple[str, ...], prefix: str = PREFIX) -> None:
        self.title, self.labels, self._prefix = title, labels, prefix
        self.families: list[Family] = []

    def add(self, name: str, meaning: str, *labels: str, note: str = "", digits: int = 3) -> Family:
        self.families.append(Family(self._prefix + name, meaning, labels, note, digits))
        return self.families[-1]


PAIR = Section("For each pair", ("consumergroup", "topic", "owner"))
HEADROOM = PAIR.add(
    "seconds",
    "How long the group could stand still before an unread record can go.",
    "cause",
    note="The headroom. Worst partition; negative if overdue.",
)
TIME_TO_LOSS = PAIR.add(
    "time_to_loss_seconds",
    "The same deadline at the group's recent pace.",
    "cause",
    note="Absent until the pace is known.",
)
WINDOW = PAIR.add(
    "window_seconds", "The whole allowance that the cause gives.", "cause", note="Such as `retention.ms`."
)
USED_RATIO = PAIR.add(
    "used_ratio", "The share of the window that is used up.", "cause", note="1 - headroom / window.", digits=6
)
WORST_PARTITION = PAIR.add(
    "worst_partition",
    "The number of the partition with the least headroom.",
    "cause",
    note="Only while a loss is in sight, or half of the window is used.",
    digits=0,
)
LAG_OFFSETS = PAIR.add("lag_offsets", "Offsets that are unread and still in the log.")
LAG_SECONDS = PAIR.add("lag_seconds", "Age of the oldest unread record.", note="Worst partition.")
CATCH_UP = PAIR.add(
    "catch_up_seconds",
    "How long until the group has caught up, at the read and write rates of the last minutes.",
    note="0 when it has; `+Inf` while it is stopped, stalled or too slow.",
    digits=0,
)
LAST_ACTIVE = PAIR.add(
    "last_active_timestamp_seconds",
    "When the group was last seen assigned to the topic or committing on it.",
    note="Kept across restarts. Absent if never, unless `--expect-groups` names the group.",
)
LOST_OFFSETS = PAIR.add(
    "lost_offsets_total", "Offsets proven deleted before the group committed them, since the exporter started."
)
LAST_LOSS = PAIR.add(
    "last_loss_timestamp_seconds",
    "When a range of lost offsets last grew.",
    "certainty",
    note="`proven` or `suspected`. Kept across restarts.",
)

TOPIC = Section("For each topic", ("topic",), PREFIX + "topic_")
TOPIC_INFO = TOPIC.add(
    "info", "Always 1; carries the cleanup policy.", "cleanup_policy", note="`delete`, `compact` or `compact,delete`."
)
RETENTION = TOPIC.add("retention_seconds", "retention.ms, where it applies.")
PARTITION_LIMIT = TOPIC.add("partition_limit_bytes", "retention.bytes, where it applies.")
LOG_START = TOPIC.add("log_start_offset", "Sum of the partitions' first offsets.")
LOG_END = TOPIC.add("log_end_offset", "Sum of the partitions' end offsets.")
TOPIC_SIZE = TOPIC.add("size_bytes", "Size of one replica of every partition.", note="The leader's.")
LARGEST_PARTITION = TOPIC.add("partition_max_bytes", "Size of the largest partition.")
OLDEST_RECORD = TOPIC.add(
    "oldest_record_age_seconds", "Age of the oldest record.", note="Absent if the topic is empty."
)

DISK = Section("For each log directory", ("broker", "log_dir"), PREFIX + "disk_")
DISK_TOTAL = DISK.add(
    "total_bytes",
    "Size of the volume that the directory is on.",
    note="Directories on one volume repeat its figures, so do not add them up.",
)
DISK_USABLE = DISK.add(
    "usable_bytes",
    "Room left on that volume.",
    note="Both are absent while a broker is down, before Kafka 3.3, and without Describe on the cluster.",
)

EXPORTER = Section("The audit and the exporter", ())
FINDINGS = EXPORTER.add(
    "findings",
    "Errors and warnings of the audit.",
    "check",
    "level",
    "topic",
    "owner",
    note="`topic` is empty for a broker's.",
)
UNKNOWN = EXPORTER.add(
    "unknown",
    "How many things of this kind could not be seen or exported.",
    "kind",
    note="`partition`, `group`, `config`, `age`, `size`, or `dropped` for pairs past the cap; 0 when fine.",
)
UP = EXPORTER.add(
    "up",
    "1 if the last poll reached the cluster. Every series comes from that poll, not the scrape.",
    note="Absent until the first has ended.",
)
LAST_SUCCESS = EXPORTER.add("last_success_timestamp_seconds", "When a poll last reached the cluster.")
POLL_DURATION = EXPORTER.add("poll_duration_seconds", "How long the last poll took.")
POLLS = EXPORTER.add("polls_total", "Finished polls, failed ones too.")
REQUESTS = EXPORTER.add("requests_total", "Requests sent to brokers.", "api", note="The audit's too.")
STATE_SAVED = EXPORTER.add("state_saved", "0 while the state directory cannot be written, else 1.")
BUILD_INFO = EXPORTER.add("build_info", "Always 1; carries the version.", "version")
WEB_INFO = EXPORTER.add(
    "web_info",
    "Always 1; tells the alerts where the pages are.",
    "scheme",
    "url",
    note="`url` is `--external-url`, or empty.",
)
OWNER_INFO = EXPORTER.add(
    "owner_info", "Always 1; carries an owner's contact.", "owner", "contact", note="Only for owners that have one."
)

COMPAT = Section("With `--compat kafka-exporter`", (), "kafka_")
_PARTITION, _GROUP = ("partition", "topic"), ("consumergroup", "topic")
BROKERS = COMPAT.add("brokers", "Brokers in the cluster.")
BROKER_INFO = COMPAT.add("broker_info", "Always 1; carries the broker's id and address.", "address", "id")
PARTITIONS = COMPAT.add("topic_partitions", "Partitions of the topic.", "topic")
END_OFFSET = COMPAT.add("topic_partition_current_offset", "The end offset.", *_PARTITION)
START_OFFSET = COMPAT.add("topic_partition_oldest_offset", "The first offset.", *_PARTITION)
LEADER = COMPAT.add("topic_partition_leader", "Id of the leading broker.", *_PARTITION)
REPLICAS = COMPAT.add("topic_partition_replicas", "Replicas.", *_PARTITION)
IN_SYNC = COMPAT.add("topic_partition_in_sync_replica", "Replicas that are in sync.", *_PARTITION)
PREFERRED_LEADER = COMPAT.add("topic_partition_leader_is_preferred", "1 if the first replica leads.", *_PARTITION)
UNDER_REPLICATED = COMPAT.add(
    "topic_partition_under_replicated_partition", "1 if a replica is out of sync.", *_PARTITION
)
MEMBERS = COMPAT.add("consumergroup_members", "Members of the group.", "consumergroup")
COMMIT = COMPAT.add("consumergroup_current_offset", "The committed offset; -1 without one.", *_GROUP, "partition")
COMMIT_SUM = COMPAT.add("consumergroup_current_offset_sum", "Sum of the committed offsets, with each -1.", *_GROUP)
LAG = COMPAT.add("consumergroup_lag", "End offset less the committed one; -1 without one.", *_GROUP, "partition")
LAG_SUM = COMPAT.add("consumergroup_lag_sum", "Sum of the lag of partitions with a commit.", *_GROUP)

LAG_COMPAT = Section("With `--compat kafka-lag-exporter`", ("cluster_name",), "kafka_")
_HELD = ("group", "topic", "partition", "member_host", "consumer_id", "client_id")
LATEST_OFFSET = LAG_COMPAT.add("partition_latest_offset", "The end offset.", "topic", "partition")
EARLIEST_OFFSET = LAG_COMPAT.add("partition_earliest_offset", "The first offset.", "topic", "partition")
GROUP_OFFSET = LAG_COMPAT.add("consumergroup_group_offset", "The committed offset; NaN without one.", *_HELD)
GROUP_LAG = LAG_COMPAT.add("consumergroup_group_lag", "End offset less the committed one; NaN without one.", *_HELD)
TIME_LAG = LAG_COMPAT.add(
    "consumergroup_group_lag_seconds", "Age of the first unread record; NaN without a commit.", *_HELD
)
MAX_LAG = LAG_COMPAT.add("consumergroup_group_max_lag", "The greatest lag of the group's partitions.", "group")
MAX_TIME_LAG = LAG_COMPAT.add(
    "consumergroup_group_max_lag_seconds", "Age of the group's oldest unread record.", "group"
)
SUM_LAG = LAG_COMPAT.add("consumergroup_group_sum_lag", "Sum of the lag of the group's partitions.", "group")
TOPIC_SUM_LAG = LAG_COMPAT.add(
    "consumergroup_group_topic_sum_lag", "Sum of the group's lag on the topic.", "group", "topic"
)
POLL_TIME = LAG_COMPAT.add("consumergroup_poll_time_ms", "How long the last poll took, in milliseconds.", digits=0)

SECTIONS = (PAIR, TOPIC, DISK, EXPORTER, COMPAT, LAG_COMPAT)
