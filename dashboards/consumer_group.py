"""One group: headroom by cause, lag against the window, and its losses."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from dashboards.deadlines import (
    CATCH_UP,
    HEADROOM,
    LAG_OFFSETS,
    LAG_SECONDS,
    NEXT_LOSS,
    TIME_LEFT,
    TIME_TO_LOSS,
    USED,
    USED_RATIO,
    deadlines,
)
from dashboards.frame import Rows, dashboard, loss_annotations, pair_variables
from dashboards.panels import CAUGHT_UP, COUNT, GROUP_UID, MOMENT, PER_SECOND, RATIO, SECONDS, Line, graph, number
from dashboards.series import CAUSE_LEGEND, PAIR_LABELS, PAIR_LEGEND, finite, least, most, of_pair, unless_any


def build() -> Dashboard:
    no_rates = f"{LAG_OFFSETS} unless {CATCH_UP}"
    numbers = [
        number("Time to loss", "The nearest deadline at the recent pace.", NEXT_LOSS, SECONDS, TIME_LEFT),
        number("Headroom", "How long the group could stand still.", f"min({HEADROOM})", SECONDS),
        number("Window used", "On the worst topic and cause.", f"max({USED_RATIO})", RATIO, USED),
        number("Lag", "The age of the oldest unread record.", f"max({LAG_SECONDS})", SECONDS),
        number(
            "Time to catch up",
            "On the slowest topic, at the read and write rates of the last minutes.",
            f"max({CATCH_UP}) == +Inf or {unless_any(no_rates, f'max({CATCH_UP})')}",
            SECONDS,
            words=[CAUGHT_UP],
        ),
        number("Unread offsets", "On all of the chosen topics.", f"sum({LAG_OFFSETS})", COUNT),
        number(
            "Last active",
            "When it was last seen assigned or committing. A group that was never seen is dormant, and does not page.",
            f"1000 * max({of_pair('last_active_timestamp_seconds')})",
            MOMENT,
            absent="never seen",
        ),
    ]
    for panel, span in zip(numbers, (4, 3, 3, 3, 4, 3, 4), strict=True):
        panel.span(span)
    retention = least(PAIR_LABELS, of_pair("window_seconds", 'cause="time"'))
    lost = f"rate({of_pair('lost_offsets_total')}[$__rate_interval])"
    graphs = [
        graph(
            "Headroom by cause",
            "How long the group could stand still before each cause can take unread records. Negative: overdue.",
            SECONDS,
            Line(finite(HEADROOM), CAUSE_LEGEND),
        ),
        graph(
            "Time to loss by cause",
            "The same deadlines at the group's recent pace. There is no line while it is not losing ground.",
            SECONDS,
            Line(finite(TIME_TO_LOSS), CAUSE_LEGEND),
        ).no_value("Not losing ground, or no pace yet"),
        graph(
            "Lag against the window",
            "The age of the oldest unread record. Records can go when it meets the window, retention.ms.",
            SECONDS,
            Line(LAG_SECONDS, PAIR_LEGEND),
            Line(finite(retention), f"Window: {PAIR_LEGEND}"),
        ),
        graph("Window used", "1 - headroom / window, for each cause.", RATIO, Line(USED_RATIO, CAUSE_LEGEND)),
        graph("Unread offsets", "Those still in the log.", COUNT, Line(LAG_OFFSETS, PAIR_LEGEND)),
        graph(
            "Time to catch up",
            "At the read and write rates of the last minutes. There is no line while it is stopped or too slow.",
            SECONDS,
            Line(finite(CATCH_UP), PAIR_LEGEND),
        ).no_value("Not catching up, or no rates yet"),
        graph(
            "Offsets lost per second",
            "Proven losses as they grow. The annotations also mark suspected ones.",
            PER_SECOND,
            Line(most(PAIR_LABELS, lost), PAIR_LEGEND),
        ).span(24),
    ]
    rows: Rows = {"Now": [*numbers, deadlines("Deadlines", rows=100).height(7)], "Over time": graphs}
    description = "How much time a consumer group has, and what would take its unread records."
    built = dashboard(GROUP_UID, "Consumer group", description, pair_variables(all_groups=False), rows)
    return built.annotation(loss_annotations())
