"""Who loses data next, and when; recent losses; the exporter's health."""

from grafana_foundation_sdk.builders import stat, timeseries
from grafana_foundation_sdk.builders.dashboard import Dashboard

from dashboards.deadlines import NEXT_LOSS, TIME_LEFT, TIME_TO_LOSS, USED_RATIO, deadlines
from dashboards.frame import Rows, dashboard, loss_annotations, pair_variables
from dashboards.panels import BYTES, COUNT, RATIO, SECONDS, Colours, Line, graph, number
from dashboards.series import (
    CAUSE_LEGEND,
    DISK_LABELS,
    EXPORTER_LABELS,
    EXPORTER_LEGEND,
    LOSS_LABELS,
    PAIR_LABELS,
    findings,
    finite,
    least,
    legend,
    losses_in_range,
    most,
    of_cluster,
    of_pair,
    unless_any,
)
from dashboards.tables import Column, listing
from kafka_headroom.model.audit.outage import FULL_SHARE
from kafka_headroom.model.forecast.thresholds import WARNING_WINDOW_SHARE

ANY_IS_BAD: Colours = [(None, "green"), (1, "red")]
ANY_IS_WORRYING: Colours = [(None, "green"), (1, "orange")]
SINCE_SUCCESS = f"time() - {most(EXPORTER_LABELS, of_cluster('last_success_timestamp_seconds'))}"
NEVER_POLLED = f"{most(EXPORTER_LABELS, of_cluster('polls_total'))} unless {SINCE_SUCCESS}"


def build() -> Dashboard:
    soonest = graph(
        "Time to loss",
        "The ten nearest deadlines at each moment. A pair that is not losing ground has no line.",
        SECONDS,
        Line(f"bottomk(10, {finite(TIME_TO_LOSS)})", CAUSE_LEGEND),
    )
    fullest = graph(
        "Window used",
        "The ten most used windows at each moment. Past 100%, unread records can go at any moment.",
        RATIO,
        Line(f"topk(10, {USED_RATIO})", CAUSE_LEGEND),
    )
    losses = listing(
        "Losses in this time range",
        "`kafka-headroom losses` gives the offsets, and the command that rewinds where records were only skipped.",
        SECONDS,
        LOSS_LABELS,
        losses_in_range(),
        Column("How long ago", losses_in_range()),
        sort_by="How long ago",
    )
    rows: Rows = {
        "Now": _numbers(),
        "Who loses data next": [deadlines("Deadlines", rows=25), soonest, fullest],
        "Recent losses": [losses.height(7)],
        "Disks": _disks(),
        "The exporter": _health(),
    }
    description = "Which consumer group loses unread records next, and when."
    built = dashboard("kafka-headroom", "Overview", description, pair_variables(all_groups=True), rows)
    return built.annotation(loss_annotations())


def _or_zero(expression: str) -> str:
    """Zero only while the cluster can be read: otherwise nothing is known."""
    return f"{expression} or 0 * max({of_cluster('up')} == 1)"


def _numbers() -> list[stat.Panel]:
    losing = f"{of_pair('time_to_loss_seconds')} < {WARNING_WINDOW_SHARE} * {of_pair('window_seconds')}"
    errors = findings('level="error"')
    unreadable = least(f"{EXPORTER_LABELS}, kind", of_cluster("unknown", 'kind=~"partition|group|config"'))
    return [
        number(
            "Next loss in",
            "The nearest deadline of any group, dormant ones too, at its recent pace.",
            NEXT_LOSS,
            SECONDS,
            TIME_LEFT,
        ),
        number(
            "Pairs at risk",
            "Pairs of group and topic whose time to loss is under half their window.",
            _or_zero(f"count({least(PAIR_LABELS, losing)})"),
            COUNT,
            ANY_IS_WORRYING,
        ),
        number(
            "Pairs with losses",
            "Pairs with a proven or suspected loss in this time range.",
            _or_zero(f"count({most(PAIR_LABELS, losses_in_range())})"),
            COUNT,
            ANY_IS_BAD,
        ),
        number(
            "Audit errors",
            "Findings of level error, about topics and brokers.",
            _or_zero(f"sum({errors})"),
            COUNT,
            ANY_IS_WORRYING,
        ),
        number(
            "Unreadable",
            "Partitions, groups and configs that no replica can read.",
            f"sum({unreadable})",
            COUNT,
            ANY_IS_WORRYING,
        ),
        number(
            "Age of the data",
            "Since the last successful poll, on the cluster where that is longest ago. Unknown if one never had any.",
            unless_any(NEVER_POLLED, f"max({SINCE_SUCCESS})"),
            SECONDS,
            [(None, "green"), (120, "orange"), (300, "red")],
        ),
    ]


def _disks() -> list[timeseries.Panel]:
    disk = legend("{{broker}} {{log_dir}}")
    usable = least(DISK_LABELS, of_cluster("disk_usable_bytes"))
    total = most(DISK_LABELS, of_cluster("disk_total_bytes"))
    untold = "Directories on one volume show the same figure. Empty where the brokers do not tell."
    return [
        graph(
            "Disk used",
            f"The ten fullest log directories. `plan` fails a change that takes one past {FULL_SHARE:.0%}. {untold}",
            RATIO,
            Line(f"topk(10, 1 - {usable} / {total})", disk),
        ),
        graph(
            "Disk left",
            f"The ten directories with the least room. {untold}",
            BYTES,
            Line(f"bottomk(10, {usable})", disk),
        ),
    ]


def _health() -> list[timeseries.Panel]:
    requests = f"sum by ({EXPORTER_LABELS}, instance, api) (rate({of_cluster('requests_total')}[$__rate_interval]))"
    return [
        graph(
            "Replicas that reach the cluster",
            "Those whose last poll succeeded. One is enough.",
            COUNT,
            Line(f"sum by ({EXPORTER_LABELS}) ({of_cluster('up')})", EXPORTER_LEGEND),
        ),
        graph(
            "Unknown",
            "What no replica could read, by kind. `dropped` counts the pairs past --max-pairs.",
            COUNT,
            Line(least(f"{EXPORTER_LABELS}, kind", of_cluster("unknown")), f"{{{{kind}}}} {EXPORTER_LEGEND}"),
        ),
        graph(
            "Poll duration",
            "Of the slowest replica. It should stay well under the poll interval.",
            SECONDS,
            Line(most(EXPORTER_LABELS, of_cluster("poll_duration_seconds")), EXPORTER_LEGEND),
        ),
        graph(
            "Requests to the brokers",
            "What the busiest replica sends, by API.",
            "reqps",
            Line(most(f"{EXPORTER_LABELS}, api", requests), f"{{{{api}}}} {EXPORTER_LEGEND}"),
        ),
    ]
