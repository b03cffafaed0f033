"""The table of deadlines, on the overview and on a group's dashboard."""

from grafana_foundation_sdk.builders import table

from dashboards.panels import SECONDS, Colours, Column, listing
from dashboards.series import CAUSE_LABELS, PAIR_LABELS, least, most, of_pair
from kafka_headroom.model.forecast.thresholds import CRITICAL_SECONDS, NO_MARGIN_USED_RATIO, WARNING_USED_RATIO

TIME_LEFT: Colours = [(None, "red"), (3600, "orange"), (CRITICAL_SECONDS, "green")]
USED: Colours = [(None, "green"), (WARNING_USED_RATIO, "orange"), (NO_MARGIN_USED_RATIO, "red")]
TIME_TO_LOSS = least(CAUSE_LABELS, of_pair("time_to_loss_seconds"))
HEADROOM = least(CAUSE_LABELS, of_pair("seconds"))
USED_RATIO = most(CAUSE_LABELS, of_pair("used_ratio"))
LAG_SECONDS = most(PAIR_LABELS, of_pair("lag_seconds"))
LAG_OFFSETS = most(PAIR_LABELS, of_pair("lag_offsets"))


def deadlines(title: str, rows: int) -> table.Panel:
    # By used ratio too, since a pair whose pace is not known yet has no time to loss.
    chosen = f"(bottomk({rows}, {TIME_TO_LOSS} < +Inf) or topk({rows}, {USED_RATIO}))"

    lag = f"{LAG_SECONDS} + on ({PAIR_LABELS}) group_right () 0 * group by ({CAUSE_LABELS}) ({chosen})"
    window = least(CAUSE_LABELS, of_pair("window_seconds"))
    return listing(
        title,
        f"The {rows} nearest deadlines and the {rows} most used windows, one row for each cause. Time to loss is at "
        "the group's recent pace, and empty until that is known. Headroom is how long the group could stand still; "
        "negative means overdue.",
        SECONDS,
        CAUSE_LABELS,
        Column("Time to loss", f"{TIME_TO_LOSS} and {chosen}", TIME_LEFT),
        Column("Headroom", f"{HEADROOM} and {chosen}"),
        Column("Window", f"{window} and {chosen}"),
        Column("Lag", lag),
    )
