"""A state directory from the days of one cluster, and the ledgers of several."""

import csv
import shutil
from contextlib import closing

import numpy as np
import pytest

from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.store.history import recall
from kafka_headroom.store.inherited import InheritingStore
from kafka_headroom.store.store import SqliteStore, read_ledger
from lab.product import run
from tests.release.surface import STORED
from tests.store.samples import loss

CLUSTERS = {"prod": {"bootstrap": "kafka:9092,kafka-2:9092"}, "edge": {"bootstrap": "edge:9092"}}


@pytest.fixture
def state(tmp_path):
    (folder := tmp_path / "state").mkdir()
    shutil.copy(STORED / "state-1.db", folder / "state.db")
    return folder


def store_of(state, name, bootstrap):
    return closing(InheritingStore(state / "clusters" / name, bootstrap, state))


@pytest.mark.parametrize("bootstrap", ["kafka-2:9092,kafka:9092", "moved:9092"])
def test_a_releases_state_goes_whole_to_its_cluster_by_address_or_else_by_id(state, tmp_path, bootstrap):
    losses, addresses = read_ledger(state)
    (cluster_id,) = addresses
    with store_of(state, "edge", "edge:9092") as edge, store_of(state, "prod", bootstrap) as prod:
        assert prod.last_cluster_id() == (None if "moved" in bootstrap else cluster_id)
        assert "mailer" in recall(prod, cluster_id, WatchOptions()).index.pairs.groups
        assert (edge.recall("another"), edge.losses(), prod.losses()) == (None, [], losses)
        memory = prod.recall(cluster_id)
    assert read_ledger(state / "clusters/prod") == (losses, {cluster_id: bootstrap})
    assert (state / "state.db").read_bytes() == (STORED / "state-1.db").read_bytes()
    with closing(SqliteStore(state, "kafka:9092")) as earlier:
        np.testing.assert_equal(dict(memory.arrays), dict(earlier.recall(cluster_id).arrays))


def test_a_damaged_earlier_file_stops_nothing(state, caplog):
    (state / "state.db").write_text("not a database")
    with store_of(state, "prod", "kafka:9092") as prod:
        assert (prod.losses(), prod.saved) == ([], True)
    assert "cannot take over the earlier state" in caplog.text


def test_losses_has_each_row_once_before_and_after_it_is_taken_over(state, settings_file):
    file = settings_file(clusters=CLUSTERS, state_dir=str(state))
    before = run("losses", "--config", file, "--format", "json")
    assert [each["cluster"] for each in before.json["losses"]] == ["prod"] * 4
    assert (before.code, "incomplete: edge: there is no ledger" in before.err) == (2, True)
    with store_of(state, "prod", "kafka:9092"), store_of(state, "edge", "edge:9092") as edge:
        edge.save(
            "edge-id", [loss(1, cluster_id="edge-id", last_seen=4e9), loss(2, cluster_id="edge-id", last_seen=1)], None
        )
    for flags in (("--config", file), ("--state-dir", state)):
        after = run("losses", *flags, "--format", "json")
        assert (after.code, after.json["losses"][1:5]) == (0, before.json["losses"])
        assert [each["cluster"] for each in after.json["losses"][::5]] == ["edge", "edge"]
        rows = csv.DictReader(run("losses", *flags, "--cluster", "prod", "--format", "csv").out.splitlines())
        assert [row["cluster"] for row in rows] == ["prod"] * 4
    assert run("losses", "--config", file, "--limit", 1).out.split()[:3] == ["CERTAINTY", "CLUSTER", "GROUP"]
    assert "there is no owner 'nobody'" in run("losses", "--config", file, "--owner", "nobody").err


def test_rows_that_no_cluster_took_over_are_still_shown(state, settings_file):
    with store_of(state, "edge", "edge:9092"):
        pass
    file = settings_file(clusters={"edge": CLUSTERS["edge"]}, state_dir=str(state))
    assert [each["cluster"] for each in run("losses", "--config", file, "--format", "json").json["losses"]] == [
        None
    ] * 4
