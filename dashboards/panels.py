"""Two kinds of panel, a number and a graph, and what they share with a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from grafana_foundation_sdk.builders import common as common_builders
from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import prometheus, stat, timeseries
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models import dashboard as model

DATA_SOURCE = common.DataSourceRef(type_val="prometheus", uid="${datasource}")
GROUP_UID, TOPICS_UID = "kafka-headroom-group", "kafka-headroom-topics"
SECONDS, RATIO, COUNT, BYTES, MOMENT = "s", "percentunit", "short", "bytes", "dateTimeFromNow"
PER_SECOND = "cps"

# The colour below every limit, then each limit with the colour from there up.
Colours = Sequence[tuple[float | None, str]]
PLAIN: Colours = [(None, "text")]

NEVER = model.ValueMap({spelling: model.ValueMappingResult(text="never") for spelling in ("Infinity", "+Inf")})
CAUGHT_UP = model.ValueMap({"0": model.ValueMappingResult(text="caught up")})


@dataclass(frozen=True)
class Line:
    expression: str
    legend: str


def number(
    title: str,
    description: str,
    expression: str,
    unit: str,
    colours: Colours = PLAIN,
    *,
    absent: str = "unknown",
    words: Sequence[model.ValueMap] = (),
) -> stat.Panel:
    # Without a mapping, no value takes the colour of the lowest ones, which is often green.
    nothing = model.DashboardSpecialValueMapOptions(
        model.SpecialValueMatch.NULL_AND_NAN, model.ValueMappingResult(text=absent, color="text")
    )
    return (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(DATA_SOURCE)
        .with_target(query(0, expression).instant())
        .reduce_options(common_builders.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(common.BigValueGraphMode.NONE)
        .unit(unit)
        .mappings([NEVER, *words, model.SpecialValueMap(nothing)])
        .no_value(absent)
        .thresholds(thresholds(colours))
        .span(4)
        .height(4)
    )


def graph(title: str, description: str, unit: str, *lines: Line) -> timeseries.Panel:
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(DATA_SOURCE)
        .unit(unit)
        .axis_soft_min(0)
        .legend(
            common_builders.VizLegendOptions()
            .show_legend(True)
            .display_mode(common.LegendDisplayMode.LIST)
            .placement(common.LegendPlacement.BOTTOM)
        )
        .span(12)
        .height(8)
    )
    for index, line in enumerate(lines):
        panel.with_target(query(index, line.expression).range().legend_format(line.legend))
    return panel


def thresholds(colours: Colours) -> builders.ThresholdsConfig:
    steps = [model.Threshold(limit, colour) for limit, colour in colours]
    return builders.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def query(index: int, expression: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(ref(index)).datasource(DATA_SOURCE).expr(expression)


def ref(index: int) -> str:
    return chr(ord("A") + index)
