"""Order, names and links, on a real Prometheus that scrapes series which a demo does not hold still for."""

import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from lab.prometheus import Prometheus
from lab.waiting import eventually
from tests.dashboards.grafana import DASHBOARDS, View

PAIR_METRICS = ("time_to_loss_seconds", "seconds", "worst_partition", "catch_up_seconds")
PAIRS = {  # None is absent
    ("a", "new"): (None, 3000, None, None),
    ("a", "healthy"): ("+Inf", 3590, None, 0),
    ("a", "2024"): (900_000, 1800, 1024, "+Inf"),
    ("b", "007"): (0, -30, 0, "+Inf"),
    ("b", "a&b #1"): (60, 60, 3, 500),
}


def exposition():
    def line(name, value, **labels):
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        return "" if value is None else f"kafka_headroom_{name}{{{pairs}}} {value}\n"

    for cluster, url in (("a", "https://headroom.example/a"), ("b", "")):
        yield line("up", 1, kafka_cluster=cluster)
        yield line("polls_total", 1, kafka_cluster=cluster)
        yield line("last_success_timestamp_seconds", time.time() if url else None, kafka_cluster=cluster)
        yield line("web_info", 1, kafka_cluster=cluster, scheme="http", url=url)
    for (cluster, group), values in PAIRS.items():
        pair = {"kafka_cluster": cluster, "consumergroup": group, "topic": "1e3"}
        stated = dict(zip(PAIR_METRICS, values, strict=True))
        catch_up = stated.pop("catch_up_seconds")
        for name, value in (stated | {"window_seconds": 3600, "used_ratio": 1 - stated["seconds"] / 3600}).items():
            yield line(name, value, **pair, cause="time")
        for name, value in {"catch_up_seconds": catch_up, "lag_offsets": 5, "lost_offsets_total": 0}.items():
            yield line(name, value, **pair)
    for group, ago in (("007", 100), ("2024", 10)):
        pair = {"kafka_cluster": "a", "consumergroup": group, "topic": "1e3"}
        yield line("last_loss_timestamp_seconds", time.time() - ago, **pair, certainty="proven")
    for level, topic, count in (("warning", "1", 1), ("error", "2024", 2)):
        yield line("findings", count, kafka_cluster="a", topic=topic, check="some-check", level=level)


class _Plain(SimpleHTTPRequestHandler):
    def guess_type(self, path):
        return "text/plain; version=0.0.4"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "metrics").write_text("".join(exposition()))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Plain, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def prometheus(address):
    with Prometheus({"kafka-headroom": [address]}, labels={}) as server:
        eventually(lambda: server.query("kafka_headroom_findings"))
        yield server


@pytest.mark.parametrize("name", ["overview", "consumer-group"])
def test_real_deadlines_come_first_then_unknown_ones_then_never(prometheus, name):
    columns = ("Group", "Topic", "Time to loss", "Worst partition", "Lag", "Time to catch up")
    assert [tuple(map(row.get, columns)) for row in View(prometheus, DASHBOARDS[name]).table("Deadlines")] == [
        ("007", "1e3", 0, "0", "unknown", "never"),
        ("a&b #1", "1e3", 60, "3", "unknown", 500),
        ("2024", "1e3", 900_000, "1024", "unknown", "never"),
        ("new", "1e3", "unknown", None, "unknown", "unknown"),
        ("healthy", "1e3", "never", None, "unknown", 0),
    ]


def test_the_newest_loss_and_the_errors_come_first(prometheus):
    losses = View(prometheus, DASHBOARDS["overview"]).table("Losses in this time range")
    assert [row["Group"] for row in losses] == ["2024", "007"]
    findings = View(prometheus, DASHBOARDS["topics"]).table("Findings")
    assert [(row["Level"], row["Topic"]) for row in findings] == [("error", "2024"), ("warning", "1")]


def test_a_row_links_to_the_page_on_its_own_clusters_exporter(prometheus, address):
    links = {row["Group"]: row["links"] for row in View(prometheus, DASHBOARDS["overview"]).table("Deadlines")}
    assert links["2024"][0].endswith("&var-group=2024")
    assert links["2024"][1] == "https://headroom.example/a/#/group?name=2024&cluster=a"
    assert links["a&b #1"][1] == f"{address}/#/group?name=a%26b%20%231&cluster=b"


def test_the_age_of_the_data_is_unknown_while_one_cluster_has_never_answered(prometheus):
    def ages(**chosen):
        return View(prometheus, DASHBOARDS["overview"], **chosen).panel("Age of the data", "stat")[0]

    assert (len(ages(cluster="a")), len(ages())) == (1, 0)


@pytest.mark.parametrize(
    ("title", "groups", "shown"),
    [
        ("Time to loss", "healthy", [float("inf")]),
        ("Time to loss", "healthy|new", []),
        ("Time to loss", "2024|new", [900_000]),
        ("Time to catch up", "healthy", [0]),
        ("Time to catch up", "healthy|new", []),
        ("Time to catch up", "2024|new", [float("inf")]),
    ],
)
def test_one_number_for_several_pairs_claims_nothing_about_the_unknown_ones(prometheus, title, groups, shown):
    view = View(prometheus, DASHBOARDS["consumer-group"])
    view.values["group"] = groups
    (rows,) = view.panel(title, "stat")
    assert [value for _, (value,) in rows] == shown
