"""Findings, each topic against its limits, and the log cleaner."""

from grafana_foundation_sdk.builders import timeseries
from grafana_foundation_sdk.builders.dashboard import Dashboard

from dashboards.frame import Rows, dashboard, variable
from dashboards.panels import BYTES, COUNT, PER_SECOND, SECONDS, TOPICS_UID, Line, graph
from dashboards.series import (
    BROKER_LABELS,
    CLUSTER,
    FINDING_LABELS,
    TOPIC_LABELS,
    TOPIC_LEGEND,
    findings,
    finite,
    legend,
    most,
    of_cluster,
    of_topic,
)
from dashboards.tables import Column, listing

SHOWN = 20  # topics in one graph


def build() -> Dashboard:
    found = listing(
        "Findings",
        "Errors, then warnings. A broker's have no topic. `kafka-headroom audit` explains each and gives the fix.",
        COUNT,
        FINDING_LABELS,
        findings(),
        Column("Findings", findings()),
        sort_by="Level",
    )
    variables = [
        variable("owner", f'{{__name__=~"kafka_headroom_(findings|lost_offsets_total)", {CLUSTER}}}', "owner"),
        variable("topic", of_cluster("topic_info"), "topic"),
    ]
    rows: Rows = {
        "Settings": [found],
        "Retention": _retention(),
        "The log cleaner (needs the brokers' JMX metrics)": _cleaner(),
    }
    description = "Whether retention and compaction do what the topics' settings ask."
    return dashboard(TOPICS_UID, "Topics and compaction", description, variables, rows)


def _topic(name: str) -> str:
    return most(TOPIC_LABELS, of_topic(f"topic_{name}"))


def _against(value: str, limit: str) -> tuple[Line, Line]:
    fullest = f"topk({SHOWN}, {_topic(value)} / ({finite(_topic(limit))}))"
    return (
        Line(f"{_topic(value)} and {fullest}", TOPIC_LEGEND),
        Line(f"{_topic(limit)} and {fullest}", f"Limit: {TOPIC_LEGEND}"),
    )


def _speed(name: str) -> Line:
    # Not rate(), which takes a log that was cut short for a counter that began anew, and shows a spike.
    moved = most(TOPIC_LABELS, f"clamp_min(deriv({of_topic(f'topic_{name}')}[$__rate_interval]), 0)")
    return Line(f"topk({SHOWN}, {moved})", TOPIC_LEGEND)


def _retention() -> list[timeseries.Panel]:
    policy = most(f"{TOPIC_LABELS}, cleanup_policy", of_topic("topic_info"))
    size = f"{policy} * on ({TOPIC_LABELS}) group_left () topk({SHOWN}, {_topic('size_bytes')})"
    return [
        graph(
            "Largest partition against retention.bytes",
            f"The {SHOWN} topics nearest their size limit. At the limit, records go before retention.ms.",
            BYTES,
            *_against("partition_max_bytes", "partition_limit_bytes"),
        ),
        graph(
            "Oldest record against retention.ms",
            f"The {SHOWN} topics furthest into their retention. Kafka deletes whole segments, so a record can outlive "
            "the limit by segment.ms; `kafka-headroom explain` says why one lasts longer.",
            SECONDS,
            *_against("oldest_record_age_seconds", "retention_seconds"),
        ),
        graph(
            "Offsets deleted per second",
            f"How fast the log start moves, on the {SHOWN} fastest topics. Compaction never moves it.",
            PER_SECOND,
            _speed("log_start_offset"),
        ),
        graph(
            "Offsets written per second",
            f"How fast the log end moves, on the {SHOWN} fastest topics.",
            PER_SECOND,
            _speed("log_end_offset"),
        ),
        graph(
            "Size",
            f"The {SHOWN} largest topics, with their cleanup policy. A compacted topic should level off.",
            BYTES,
            Line(size, legend("{{topic}} ({{cleanup_policy}})")),
        ).span(24),
    ]


def _cleaner() -> list[timeseries.Panel]:
    def by_broker(title: str, description: str, unit: str, metric: str) -> timeseries.Panel:
        expression = f"sum by ({BROKER_LABELS}) (kafka_log_{metric}{{{CLUSTER}}})"
        panel = graph(title, description, unit, Line(expression, legend("{{instance}}")))
        return panel.no_value("No JMX metrics").span(8)

    return [
        by_broker(
            "Dead threads", "A dead cleaner thread stays dead until a restart.", COUNT, "logcleaner_deadthreadcount"
        ),
        by_broker(
            "Time since the cleaner looked for work",
            "A few seconds when idle; as long as the present pass when busy.",
            "ms",
            "logcleanermanager_time_since_last_run_ms",
        ),
        by_broker(
            "Uncleanable partitions",
            "Replicas that the cleaner gave up on after an error.",
            COUNT,
            "logcleanermanager_uncleanable_partitions_count",
        ),
        by_broker(
            "Dirtiest log",
            "The largest share of a log that was never cleaned. A pass starts above min.cleanable.dirty.ratio.",
            "percent",
            "logcleanermanager_max_dirty_percent",
        ),
        by_broker(
            "Dedupe buffer used",
            "When it is full, a log has more keys than one pass can hold: raise log.cleaner.dedupe.buffer.size.",
            "percent",
            "logcleaner_max_buffer_utilization_percent",
        ),
        by_broker(
            "Compaction overdue",
            "How far the last pass was past max.compaction.lag.ms.",
            SECONDS,
            "logcleaner_max_compaction_delay_secs",
        ),
    ]
