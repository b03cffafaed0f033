"""The three kinds of panel: a number, a graph and a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from grafana_foundation_sdk.builders import common as common_builders
from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

DATA_SOURCE = common.DataSourceRef(type_val="prometheus", uid="${datasource}")
GROUP_UID, TOPICS_UID = "kafka-headroom-group", "kafka-headroom-topics"
SECONDS, RATIO, COUNT, BYTES, MOMENT = "s", "percentunit", "short", "bytes", "dateTimeFromNow"

# The colour below every limit, then each limit with the colour from there up.
Colours = Sequence[tuple[float | None, str]]
PLAIN: Colours = [(None, "text")]

_TITLES = {"kafka_cluster": "Cluster", "consumergroup": "Group"}
_NEVER = model.ValueMap({spelling: model.ValueMappingResult(text="never") for spelling in ("Infinity", "+Inf")})


@dataclass(frozen=True)
class Line:
    expression: str
    legend: str


@dataclass(frozen=True)
class Column:
    title: str
    expression: str
    colours: Colours = ()


def number(title: str, description: str, expression: str, unit: str, colours: Colours = PLAIN) -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(DATA_SOURCE)
        .with_target(_query(0, expression).instant())
        .reduce_options(common_builders.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(common.BigValueGraphMode.NONE)
        .unit(unit)
        .mappings([_NEVER])
        .no_value("unknown")
        .thresholds(_thresholds(colours))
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
        panel.with_target(_query(index, line.expression).range().legend_format(line.legend))
    return panel


def listing(title: str, description: str, unit: str, labels: str, *columns: Column) -> table.Panel:
    """One row for each value of `labels`, sorted by the first column. Every column must have just those labels."""
    names = labels.split(", ")
    # Grafana numbers the value fields only when there are several.
    values = [f"Value #{_ref(index)}" for index in range(len(columns))] if len(columns) > 1 else ["Value"]
    titles = {name: _TITLES.get(name, name.replace("_", " ").capitalize()) for name in names}
    titles |= {value: column.title for value, column in zip(values, columns, strict=True)}
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate(titles)},
        "renameByName": titles,
    }
    panel = (
        table.Panel()
        .title(title)
        .description(description)
        .datasource(DATA_SOURCE)
        .with_transformation(model.DataTransformerConfig("merge", options={}))
        .with_transformation(model.DataTransformerConfig("organize", options=layout))
        .sort_by([common_builders.TableSortByFieldState().display_name(columns[0].title)])
        .unit(unit)
        .mappings([_NEVER])
        .data_links([_row_link(names)])
        .filterable(True)
        .span(24)
        .height(9)
    )
    for index, column in enumerate(columns):
        panel.with_target(_query(index, column.expression).instant().format(PromQueryFormat.TABLE))
        if column.colours:
            panel.with_override(
                model.MatcherConfig("byNames", options={"mode": "include", "names": [column.title]}),
                [
                    model.DynamicConfigValue("thresholds", _thresholds(column.colours).build()),
                    model.DynamicConfigValue("custom.cellOptions", {"type": "color-text"}),
                ],
            )
    return panel


def _row_link(labels: Sequence[str]) -> builders.DashboardLink:
    name, uid = ("Group", GROUP_UID) if "consumergroup" in labels else ("Topic", TOPICS_UID)
    kept = "${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}"
    chosen = f"var-{name.lower()}=${{__data.fields.{name}:percentencode}}"
    return builders.DashboardLink(f"This {name.lower()}").url(f"/d/{uid}?{kept}&{chosen}")


def _thresholds(colours: Colours) -> builders.ThresholdsConfig:
    steps = [model.Threshold(limit, colour) for limit, colour in colours]
    return builders.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def _query(index: int, expression: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(_ref(index)).datasource(DATA_SOURCE).expr(expression)


def _ref(index: int) -> str:
    return chr(ord("A") + index)
