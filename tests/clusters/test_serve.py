"""`serve` with `clusters`, on the simulator."""

import gzip
import json
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.server.deflated import Deflated, as_gzip
from lab.product import Metrics, Server, run
from lab.prometheus import promtool
from lab.waiting import eventually

ODD = 'a "b" \\ é'


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Two of them have the same groups and topics."""
    clusters = {"prod": {"scenario": "shop"}, ODD: {"scenario": "shop", "exclude_groups": "analytics"}}
    file = tmp_path_factory.mktemp("fleet") / "settings.yaml"
    file.write_text(json.dumps({"clusters": clusters, "compat": "kafka-lag-exporter", "interval": "1h"}))
    with Server("serve", "--config", file) as server:
        eventually(lambda: server.polls() == 1)
        yield server


@given(st.lists(st.lists(st.text() | st.just("x" * 70_000), max_size=3), max_size=4))
def test_deflated_texts_join_into_one_gzip_member(parts):
    unpacker = zlib.decompressobj(16 + zlib.MAX_WBITS)
    assert unpacker.decompress(as_gzip(map(Deflated.of, parts))).decode() == "".join(map("".join, parts))
    assert (unpacker.eof, unpacker.unused_data) == (True, b"")


def test_every_series_about_a_cluster_is_labelled_and_each_family_is_in_one_place(fleet):
    _, _, body = fleet.request("/metrics", headers={"Accept-Encoding": "gzip"})
    metrics = Metrics(gzip.decompress(body).decode())
    families = [line.split()[2] for line in metrics.text.splitlines() if line.startswith("# TYPE")]
    assert len(families) == len(set(families))
    assert list(dict.fromkeys(each.name for each in metrics.samples)) == [
        name for name in families if metrics.select(name)
    ]
    own = "".join(line for line in metrics.text.splitlines(keepends=True) if "poll_time_ms" not in line)
    assert promtool("check", "metrics", stdin=own) == ""
    for sample in metrics.samples:
        of_the_process = sample.name.startswith(("process_", "kafka_headroom_build_info"))
        assert sample.labels.get("kafka_cluster") in ([None] if of_the_process else ["prod", ODD]), sample
        assert sample.labels.get("cluster_name") in (None, sample.labels.get("kafka_cluster"))
    assert metrics.value("process_resident_memory_bytes") > 0
    assert [each.labels["kafka_cluster"] for each in metrics.select("lag_offsets", consumergroup="analytics")] == [
        "prod"
    ]
    assert {each.labels["kafka_cluster"] for each in metrics.select("findings")} == {"prod", ODD}


def test_a_clusters_series_are_those_that_it_has_alone(fleet):
    def series(metrics):
        return {(each.name, *sorted((each.labels | {"kafka_cluster": ""}).items())) for each in metrics.samples}

    flags = ("--scenario", "shop", "--compat", "kafka-lag-exporter", "--cluster", "prod", "--interval", "1h")
    with Server("serve", *flags) as server:
        alone = server.wait_until_ready().metrics()
        assert server.json("/api/v1/status?cluster=any")["consumers"]
    assert "kafka_cluster" not in alone.text
    assert series(Metrics(fleet.get("/metrics?cluster=prod"))) == series(alone)


def test_status_covers_all_unless_one_is_picked(fleet):
    both = run("status", "--url", fleet.url, "--format", "json").json
    assert both == fleet.json("/api/v1/status")
    assert [(each["cluster"], each["group"]) for each in both["consumers"][:2]] in (
        [("prod", "eta-estimator"), (ODD, "eta-estimator")],
        [(ODD, "eta-estimator"), ("prod", "eta-estimator")],
    )
    one = run("status", "--url", fleet.url, "--cluster", ODD, "--format", "json").json
    assert one["consumers"] == [each for each in both["consumers"] if each["cluster"] == ODD]


@pytest.mark.parametrize(
    "command",
    [("review",), ("audit",), ("explain", "orders"), ("group", "analytics"), ("plan", "orders", "--downtime", "1h")],
    ids=lambda command: command[0],
)
def test_the_other_routes_are_about_one_cluster(fleet, command):
    result = run(*command, "--url", fleet.url)
    assert (result.code, "choose a cluster with --cluster NAME or ?cluster=NAME" in result.err) == (2, True)
    result = run(*command, "--url", fleet.url, "--cluster", "prod")
    assert (result.code < 2, result.err, "orders" in result.out) == (True, "", True)


def test_an_unknown_cluster_is_refused(fleet):
    result = run("losses", "--url", fleet.url, "--cluster", "dev")
    assert (result.code, "there is no cluster 'dev'; this exporter has prod, " in result.err) == (2, True)
    assert fleet.request("/readyz?cluster=dev")[::2] == (404, b"there is no such cluster\n")


def test_a_cluster_that_cannot_start_is_down_until_its_files_are_there(settings_file, tmp_path, closed_port):
    late = tmp_path / "late.yaml"
    clusters = {
        "late": {"scenario": str(late), "declared": str(tmp_path / "absent")},
        "typo": {"bootstrap": closed_port, "client_config": str(tmp_path / "absent")},
        "prod": {"scenario": "tombstone"},
    }
    with Server("serve", "--config", settings_file(clusters=clusters, interval="300ms")) as server:

        def up():
            return {each.labels["kafka_cluster"]: each.value for each in server.metrics().select("up")}

        server.wait_for_polls(1)
        assert up() == {"late": 0, "typo": 0, "prod": 1}
        assert "absent: " in server.json("/api/v1/status")["clusters"][1]["error"]
        assert run("status", "--url", server.url).code == 2
        assert run("status", "--url", server.url, "--cluster", "prod").code == 0
        assert any("the poll failed" in line and "cluster=typo" in line for line in server.log.splitlines())
        late.write_text("version: 1\nduration: 1h\ntopics: {orders: {}}")
        eventually(lambda: up()["late"] == 1, 20)
        eventually(lambda: "config-drift" in server.get("/api/v1/findings?cluster=late"))
        assert server.stop(seconds=5) == 0
