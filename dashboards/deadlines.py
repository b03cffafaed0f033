"""The table of deadlines, on the overview and on a group's dashboard."""

from grafana_foundation_sdk.builders import table

from dashboards.panels import SECONDS, Colours
from dashboards.series import CAUSE_LABELS, PAIR_LABELS, finite, least, most, of_pair, unless_any
from dashboards.tables import Column, listing
from kafka_headroom.model.forecast.thresholds import CRITICAL_SECONDS, NO_MARGIN_USED_RATIO, WARNING_USED_RATIO

TIME_LEFT: Colours = [(None, "red"), (3600, "orange"), (CRITICAL_SECONDS, "green")]
USED: Colours = [(None, "green"), (WARNING_USED_RATIO, "orange"), (NO_MARGIN_USED_RATIO, "red")]
TIME_TO_LOSS = least(CAUSE_LABELS, of_pair("time_to_loss_seconds"))
HEADROOM = least(CAUSE_LABELS, of_pair("seconds"))
USED_RATIO = most(CAUSE_LABELS, of_pair("used_ratio"))
LAG_SECONDS = most(PAIR_LABELS, of_pair("lag_seconds"))
LAG_OFFSETS = most(PAIR_LABELS, of_pair("lag_offsets"))
CATCH_UP = most(PAIR_LABELS, of_pair("catch_up_seconds"))
# "Never" is a claim about every pair, so it waits for those whose pace is not known.
NEXT_LOSS = f"min({finite(TIME_TO_LOSS)}) or {unless_any(f'{HEADROOM} unless {TIME_TO_LOSS}', f'min({TIME_TO_LOSS})')}"


def deadlines(title: str, rows: int) -> table.Panel:
    # By used ratio too, since a pair whose pace is not known yet has no time to loss.
    chosen = f"bottomk({rows}, {finite(TIME_TO_LOSS)}) or topk({rows}, {USED_RATIO})"
    causes = f"group by ({CAUSE_LABELS}) ({of_pair('seconds')})"

    def for_each_cause(expression: str) -> str:
        return f"{expression} * on ({PAIR_LABELS}) group_right () {causes}"

    # From the replica whose headroom is shown.
    worst = f"{of_pair('worst_partition')} and bottomk by ({CAUSE_LABELS}) (1, {of_pair('seconds')})"
    partition = f'count_values by ({CAUSE_LABELS}) ("partition", {most(CAUSE_LABELS, worst)} and ({chosen}))'
    return listing(
        title,
        f"The {rows} nearest deadlines and the {rows} most used windows, one row for each cause. Time to loss is at "
        "the group's recent pace; unknown ones follow the real ones. Headroom is how long the group could stand "
        "still; negative means overdue. The worst partition is named while a loss is in sight, or half of the window "
        "is used. Click a row for the group's page.",
        SECONDS,
        CAUSE_LABELS,
        chosen,
        Column("Time to loss", TIME_TO_LOSS, TIME_LEFT),
        Column("Headroom", HEADROOM),
        Column("Worst partition", partition, label="partition"),
        Column("Window", least(CAUSE_LABELS, of_pair("window_seconds"))),
        Column("Lag", for_each_cause(LAG_SECONDS)),
        Column("Time to catch up", for_each_cause(CATCH_UP)),
        sort_by="Time to loss",
    )
