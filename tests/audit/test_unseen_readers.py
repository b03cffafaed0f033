"""A cut, while somebody who may read the topic cannot be seen."""

import json

import pytest

from lab.product import Server, run
from lab.waiting import eventually
from tests.audit.building import strimzi
from tests.server.pages.support import scenario

UNNAMED = strimzi(partitions=1, replicas=1, retention_ms=1_800_000).replace("strimzi.io/cluster", "team")


def cut_in(result):
    (finding,) = [each for each in result.json["findings"] if each["check"] == "retention-reduced"]
    return finding["level"], finding["message"]


def settings(folder, **keys):
    (path := folder / "settings.yaml").write_text(json.dumps(keys))
    return path


@pytest.mark.parametrize("retention_ms", [1_800_000, 3_500_000])
def test_a_group_that_is_refused_leaves_a_cut_of_any_size_unjudged(tmp_path, retention_ms):
    live = scenario(tmp_path, events=[{"do": "set_faults", "denied_groups": ["billing"]}], at="1s")
    files = strimzi(partitions=1, replicas=1, retention_ms=retention_ms)
    result = run("audit", "-", "--scenario", live, "--format", "json", stdin=files)
    assert (result.code, "cannot be told" in cut_in(result)[1]) == (2, True)
    assert run("audit", "-", "--scenario", live, stdin=strimzi("orders", 1, 1, retention_ms=7_200_000)).code == 0


def test_a_reader_whose_source_is_down_does_so_through_an_exporter_of_several_clusters(tmp_path):
    live = {"scenario": str(scenario(tmp_path))}
    readers = [{"name": "warehouse", "positions": str(tmp_path / "gone.json")}]
    config = settings(tmp_path, clusters={"prod": live | {"readers": readers}, "edge": live})
    with Server("serve", "--config", config) as server:
        eventually(lambda: all(server.request(f"/readyz?cluster={name}")[0] == 200 for name in ("prod", "edge")))
        prod, edge = (
            run("audit", "-", "--url", server.url, "--cluster", name, "--format", "json", stdin=UNNAMED)
            for name in ("prod", "edge")
        )
    assert (prod.code, "cannot be told" in cut_in(prod)[1]) == (2, True)
    assert (edge.code, "none of them unread" in cut_in(edge)[1]) == (0, True)


def test_a_small_cut_under_a_declared_reader_is_a_warning(tmp_path):
    config = settings(tmp_path, scenario=str(scenario(tmp_path)), readers=[{"name": "druid", "topics": "orders"}])
    level, message = cut_in(run("plan", "orders", "--config", config, "--set", "retention.ms=58m", "--format", "json"))
    assert (level, "Whether druid read them cannot be told" in message) == ("warning", True)


def test_the_flag_only_names_the_cluster_where_no_file_names_one(tmp_path):
    result = run("audit", "-", "--scenario", scenario(tmp_path), "--cluster", "prod", "--format", "json", stdin=UNNAMED)
    assert (result.code, cut_in(result)[0]) == (0, "warning")
