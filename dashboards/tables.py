"""A table: labels as text, then a column for each query."""

from collections.abc import Mapping
from dataclasses import dataclass

from grafana_foundation_sdk.builders import common as common_builders
from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.builders import table
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from dashboards.panels import DATA_SOURCE, GROUP_UID, NEVER, TOPICS_UID, Colours, query, ref, thresholds
from dashboards.series import ADDRESS_LABEL, CLUSTER_LABEL, with_address

# Grafana sorts an empty cell below every number. This one sorts after every real time, and before never.
_ABSENT = 10**18
_UNKNOWN = model.ValueMap({str(_ABSENT): model.ValueMappingResult(text="unknown", color="text")})
# Grafana would give the table's unit to a name such as 2024. A mapping by pattern applies to text only, and ends that.
# A unit for each column would too, but Grafana's schema allows only overrides whose value is an object.
_AS_TEXT = model.RegexMap(model.DashboardRegexMapOptions(r"([\s\S]*)", model.ValueMappingResult(text="$1")))
_TITLES = {CLUSTER_LABEL: "Cluster", "consumergroup": "Group"}


@dataclass(frozen=True)
class Column:
    title: str
    expression: str
    colours: Colours = ()
    label: str | None = None  # if it shows this further label of its series, in place of the value


def listing(
    title: str, description: str, unit: str, labels: str, rows: str, *columns: Column, sort_by: str
) -> table.Panel:
    """One row for each series of `rows`, lowest `sort_by` first. It and every column must have just the `labels`."""
    names = labels.split(", ")
    links = [_dashboard_link("Topic", TOPICS_UID)]
    if "consumergroup" in names:
        columns = (*columns, Column("Exporter", with_address(labels, rows), label=ADDRESS_LABEL))
        links = [_dashboard_link("Group", GROUP_UID), _page_link()]
    # Grafana numbers the value fields only when there are several.
    values = [f"Value #{ref(index)}" for index in range(len(columns))] if len(columns) > 1 else ["Value"]
    titles = {name: _TITLES.get(name, name.capitalize()) for name in names}
    titles |= {column.label or value: column.title for value, column in zip(values, columns, strict=True)}
    layout = {
        "excludeByName": {name: True for name in ("Time", *values) if name not in titles},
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
        .with_transformation(_only_rows_with(columns[0]))
        .sort_by([common_builders.TableSortByFieldState().display_name(sort_by)])
        .unit(unit)
        .mappings([_AS_TEXT, NEVER, _UNKNOWN])
        .data_links([*links])
        .filterable(True)
        .min_width(90)
        .span(24)
        .height(9)
    )
    for index, column in enumerate(columns):
        panel.with_target(query(index, _of_rows(column, rows)).instant().format(PromQueryFormat.TABLE))
        if column.colours:
            display = {"thresholds": thresholds(column.colours).build(), "custom.cellOptions": {"type": "color-text"}}
            _override(panel, column.title, display)
        if column.label == ADDRESS_LABEL:
            _override(panel, column.title, {"custom.hideFrom": {"viz": True}})
    return panel


def _of_rows(column: Column, rows: str) -> str:
    if column.label or column.expression == rows:
        return column.expression
    return f"({column.expression}) and ({rows}) or {_ABSENT} * group without () ({rows})"


def _only_rows_with(column: Column) -> model.DataTransformerConfig:
    """Each query picks the rows anew, and may break a tie in another way. Such a row would sort first."""
    filled = {"fieldName": column.title, "config": {"id": "isNotNull", "options": {}}}
    return model.DataTransformerConfig(
        "filterByValue", options={"type": "include", "match": "all", "filters": [filled]}
    )


def _override(panel: table.Panel, title: str, properties: Mapping[str, object]) -> None:
    matcher = model.MatcherConfig("byNames", options={"mode": "include", "names": [title]})
    panel.with_override(matcher, [model.DynamicConfigValue(*entry) for entry in properties.items()])


def _dashboard_link(name: str, uid: str) -> builders.DashboardLink:
    kept = "${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}"
    chosen = f"var-{name.lower()}=${{__data.fields.{name}:percentencode}}"
    return builders.DashboardLink(f"This {name.lower()}'s dashboard").url(f"/d/{uid}?{kept}&{chosen}")


def _page_link() -> builders.DashboardLink:
    url = "${__data.fields.Exporter:raw}/#/group?name=${__data.fields.Group:percentencode}"
    url += "&cluster=${__data.fields.Cluster:percentencode}"
    return builders.DashboardLink("This group's page: partitions, members and what to do").url(url).target_blank(True)
