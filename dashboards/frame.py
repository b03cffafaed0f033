"""What the dashboards have in common: variables, links to each other, and losses as annotations."""

from collections.abc import Mapping, Sequence

from grafana_foundation_sdk.builders import dashboard as builders
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as model

from dashboards.panels import DATA_SOURCE
from dashboards.series import CLUSTER_LABEL, LOSS_LABELS, most, of_cluster, of_pair

TAG = "kafka-headroom"
Rows = Mapping[str, Sequence[Builder[model.Panel]]]


def variable(name: str, series: str, label: str, *, offer_all: bool = True) -> builders.QueryVariable:
    built = (
        builders.QueryVariable(name)
        .label(name.capitalize())
        .datasource(DATA_SOURCE)
        .query(f"label_values({series}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        .multi(True)  # which also makes Grafana escape names for =~
    )
    if offer_all:
        # ".*" also matches a series without the label, such as a pair that has no owner.
        built.include_all(True).all_value(".*").current(model.VariableOption(text="All", value="$__all"))
    return built


def pair_variables(*, all_groups: bool) -> list[builders.QueryVariable]:
    # The one metric that every pair has, whatever is unknown about it.
    owned = 'owner=~"$owner"'
    return [
        variable("owner", of_cluster("lost_offsets_total"), "owner"),
        variable("group", of_cluster("lost_offsets_total", owned), "consumergroup", offer_all=all_groups),
        variable("topic", of_cluster("lost_offsets_total", owned, 'consumergroup=~"$group"'), "topic"),
    ]


def loss_annotations() -> builders.AnnotationQuery:
    last_loss = most(LOSS_LABELS, of_pair("last_loss_timestamp_seconds"))
    return (
        builders.AnnotationQuery()
        .name("Losses")
        .datasource(DATA_SOURCE)
        .enable(True)
        .icon_color("red")
        # True at every step just after a loss grew, which Grafana joins into one region.
        .expr(f"{last_loss} > time() - 60 - $__interval_ms / 1000")
        .step("60s")
        .title_format("Loss, {{certainty}}")
        .text_format("{{consumergroup}} on {{topic}}")
        .tag_keys(f"{CLUSTER_LABEL},owner")
    )


def dashboard(
    uid: str,
    title: str,
    description: str,
    variables: Sequence[builders.QueryVariable],
    rows: Rows,
) -> builders.Dashboard:
    others = builders.DashboardLink("Kafka headroom").type(model.DashboardLinkType.DASHBOARDS).tags([TAG])
    built = (
        builders.Dashboard(f"Kafka headroom / {title}")
        .uid(uid)
        .description(description)
        .tags([TAG])
        .time("now-6h", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(others.include_vars(True).keep_time(True))
        .with_variable(builders.DatasourceVariable("datasource").label("Data source").type("prometheus"))
        .with_variable(variable("cluster", "kafka_headroom_up", CLUSTER_LABEL))
    )
    for entry in variables:
        built.with_variable(entry)
    for heading, panels in rows.items():
        built.with_row(builders.Row(heading))
        for panel in panels:
            built.with_panel(panel)
    for number, placed in enumerate(built.build().panels or (), start=1):
        placed.id_val = number
    return built
