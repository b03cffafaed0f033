"""Every query, on a real Prometheus that scrapes two replicas. The cleaner's are in tests/deploy/test_cleaner.py."""

import json
import math
import statistics
import urllib.request
from pathlib import Path

import pytest

from lab.product import Server
from lab.prometheus import Prometheus, shipped_rules
from lab.waiting import eventually
from tests.dashboards.grafana import (
    DASHBOARDS,
    REPLICA_LABELS,
    View,
    is_about_the_cleaner,
    legend,
    panels,
    transformation,
)

STOPPED = "billing (v2)"
PANELS = [
    pytest.param(name, panel, id=f"{name}: {panel['title']} {panel['type']}")
    for name, dashboard in DASHBOARDS.items()
    for panel in panels(dashboard)
    if not is_about_the_cleaner(panel)
]


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    settings = tmp_path_factory.mktemp("dashboards") / "settings.yaml"
    settings.write_text("owners:\n  payments:\n    groups: billing.*\n")
    demo = ("demo", Path(__file__).with_name("eventful.yaml"), "--config", settings)
    with (
        Server(*demo) as one,
        Server(*demo) as two,
        Prometheus({"kafka-headroom": [one.url, two.url]}, shipped_rules(wait="0s")) as server,
    ):
        for wanted in (
            "increase(kafka_headroom_lost_offsets_total[10s]) > 0",
            "kafka_headroom_time_to_loss_seconds == +Inf",
            "kafka_headroom_topic_oldest_record_age_seconds",
            "kafka_headroom_findings",
        ):
            eventually(lambda wanted=wanted: len(server.query(f"group by (instance) ({wanted})")) == 2, seconds=120)
        yield server


@pytest.mark.parametrize(("name", "panel"), PANELS)
def test_each_panel_has_data_and_no_duplicates(prometheus, name, panel):
    view = View(prometheus, DASHBOARDS[name])
    results = [eventually(lambda target=target: view.run(target), seconds=20) for target in panel["targets"]]
    for target, rows in zip(panel["targets"], results, strict=True):
        assert not any(REPLICA_LABELS & labels.keys() for labels, _ in rows)
        assert not any(math.isnan(value) for _, values in rows for value in values)
        if panel["type"] == "stat":
            assert len(rows) == 1
        elif panel["type"] == "timeseries":
            assert len({legend(target, labels) for labels, _ in rows}) == len(rows)
            assert all(math.isfinite(value) for _, values in rows for value in values)
        else:
            # Grafana joins a table's queries on their labels, so one more label would split a row.
            named = transformation(panel, "organize")["renameByName"]
            assert {label for labels, _ in rows for label in labels} <= named.keys()


@pytest.mark.parametrize("name", DASHBOARDS)
def test_each_variable_offers_values(prometheus, name):
    offered = View(prometheus, DASHBOARDS[name]).offered
    assert offered["cluster"] == ["lab"]
    assert offered["owner"] == ["payments"]
    assert {"clicks", "orders", "users"} <= set(offered["topic"])
    assert name == "topics" or offered["group"] == [STOPPED, "healthy"]


@pytest.mark.parametrize("name", ["overview", "consumer-group"])
def test_a_loss_is_annotated_once(prometheus, name):
    (annotation,) = DASHBOARDS[name]["annotations"]["list"]
    rows = View(prometheus, DASHBOARDS[name]).run(annotation)
    assert [(labels["consumergroup"], labels["topic"]) for labels, _ in rows] == [(STOPPED, "clicks")]


def test_two_replicas_do_not_double_a_count(prometheus):
    view = View(prometheus, DASHBOARDS["overview"], topic="clicks")
    assert view.panel("Pairs at risk", "stat") == view.panel("Pairs with losses", "stat") == [[({}, [1])]]
    assert View(prometheus, DASHBOARDS["overview"], topic="_schemas").panel("Audit errors", "stat") == [[({}, [1])]]


def test_a_healthy_group_reads_never_and_zero(prometheus):
    view = View(prometheus, DASHBOARDS["overview"], group="healthy", topic="clicks")
    assert view.panel("Next loss in", "stat") == [[({}, [math.inf])]]
    assert view.panel("Pairs at risk", "stat") == [[({}, [0])]]


def test_a_cluster_that_cannot_be_read_is_unknown_and_not_zero(prometheus):
    assert View(prometheus, DASHBOARDS["overview"], cluster="gone").panel("Pairs at risk", "stat") == [[]]


@pytest.mark.parametrize("choice", [{"owner": "payments"}, {"group": STOPPED}], ids=str)
def test_variables_narrow_the_table(prometheus, choice):
    for rows in View(prometheus, DASHBOARDS["overview"], **choice).panel("Deadlines", "table"):
        assert {labels["consumergroup"] for labels, _ in rows} == {STOPPED}


def test_a_row_names_the_worst_partition_and_leads_to_a_page_that_is_served(prometheus):
    view = View(prometheus, DASHBOARDS["consumer-group"], group=STOPPED, topic="clicks")
    row = next(row for row in view.table("Deadlines") if row["Cause"] == "time")
    assert row["Worst partition"] in ("0", "1")
    assert row["Time to catch up"] == "never"
    with urllib.request.urlopen(row["links"][-1].replace("/#/", "/api/v1/"), timeout=30) as reply:
        assert json.load(reply)["group"] == STOPPED


def test_a_speed_is_for_each_second_whatever_the_interval(prometheus):
    view = View(prometheus, DASHBOARDS["topics"], topic="clicks")
    for interval in ("5s", "10s"):
        view.values["__rate_interval"] = interval
        (((_, values),),) = view.panel("Offsets written per second", "timeseries")
        assert statistics.median(values) == pytest.approx(2 * 5 * 120, rel=0.4)  # partitions, rate, speed


def test_the_rules_give_one_page_for_what_two_real_replicas_export(prometheus):
    for alert in ("KafkaLagNearRetention", "KafkaRecordsLost"):
        pages = f'ALERTS{{alertname="{alert}", severity="critical", topic="clicks", cause=~"time|"}}'
        ((labels, _),) = eventually(lambda pages=pages: prometheus.query(pages))
        assert (labels["consumergroup"], labels["owner"]) == (STOPPED, "payments")
    assert not prometheus.query('ALERTS{consumergroup="healthy"} or ALERTS{alertname=~"KafkaHeadroom.*"}')
