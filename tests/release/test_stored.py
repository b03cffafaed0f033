"""Files as a release stored them. They must open whole for ever, so never rewrite one: add another."""

import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np

from kafka_headroom.forecast.results import pairs_of
from kafka_headroom.model.forecast.consumer import State
from kafka_headroom.model.forecast.loss import Recovery
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.store.database import salvaged_losses
from kafka_headroom.store.history import memory_of, recall
from kafka_headroom.store.store import SqliteStore, read_ledger
from lab.product import run
from tests.release.surface import STORED


def test_the_ledger_of_format_1(tmp_path):
    shutil.copy(STORED / "state-1.db", tmp_path / "state.db")
    losses = run("losses", "--state-dir", tmp_path, "--format", "json").json["losses"]
    keys = ("partition", "start_offset", "end_offset", "certainty", "cause", "recoverable")
    assert [tuple(loss[key] for key in keys) for loss in losses] == [
        (0, 6010, 9960, "suspected", "skipped", True),
        (1, 6010, 9960, "suspected", "skipped", True),
        (0, 4200, 6010, "proven", "time", False),
        (1, 4200, 6010, "proven", "time", False),
    ]
    assert "--bootstrap-server kafka:9092 --group billing --topic orders:0" in losses[0]["rewind"]
    assert {(loss["owner"], loss["first_record_time"], loss["at_risk_since"]) for loss in losses} == {(None,) * 3}


def test_format_1_is_migrated_whole_and_then_takes_the_new_fields(tmp_path):
    shutil.copy(STORED / "state-1.db", tmp_path / "state.db")
    before, _ = read_ledger(tmp_path)
    changed = replace(before[0], owner="payments", first_record_time=1.5, at_risk_since=2.0, recovery=Recovery.REREAD)
    with closing(SqliteStore(tmp_path, "kafka:9092")) as store:
        assert store.losses() == before
        store.save(changed.cluster_id, [changed], None)
    assert read_ledger(tmp_path)[0] == [changed, *before[1:]]
    assert sorted(salvaged_losses(tmp_path / "state.db"), key=repr) == sorted([changed, *before[1:]], key=repr)


def test_the_memory_of_format_1(tmp_path):
    shutil.copy(STORED / "state-1.db", tmp_path / "state.db")
    with closing(SqliteStore(tmp_path, "kafka:9092")) as store:
        stored, history = store.recall(store.last_cluster_id()), recall(store, store.last_cluster_id(), WatchOptions())
    again = memory_of(history)
    assert {name: list(column) for name, column in again.names.items()} == stored.names
    arrays = dict(stored.arrays)
    del arrays["pair.config_shown"]  # Metadata is asked whether a topic is hidden
    record_size = np.nan_to_num(arrays.pop("commit.unread_bytes_per_offset"))
    np.testing.assert_array_equal(again.arrays["commit.stretch_bytes_per_offset"][:, 0], record_size)
    for name, column in arrays.items():
        np.testing.assert_array_equal(again.arrays[name], column, err_msg=name, strict=True)
    mailer = pairs_of(history).consumer(history.index.pairs.line["mailer", "orders"])
    assert (mailer.state, mailer.risk.label, mailer.lag_offsets) == (State.STOPPED, "critical", 6000)
    assert mailer.last_active is not None


def test_a_baseline_of_version_1():
    result = run("audit", "topics.yaml", "--baseline", "baseline-1.json", "--format", "json", cwd=STORED)
    assert (result.code, result.json["findings"], result.json["suppressed"]) == (0, [], 3)


def test_a_scenario_of_version_1():
    consumers = run("status", "--scenario", STORED / "scenario-1.yaml", "--format", "json").json["consumers"]
    risks = [(each["group"], each["risk"]) for each in consumers]
    assert risks == [("billing", "lost"), ("mailer", "warning"), ("search", "ok")]


def test_the_first_settings_file():
    result = run("audit", "topics.yaml", "--config", "settings-1.yaml", "--format", "json", cwd=STORED)
    errors = [(each["check"], each["owner"]) for each in result.json["findings"] if each["level"] == "error"]
    assert (result.code, errors, result.json["suppressed"]) == (1, [("suspect-time-unit", "payments")], 1)


def test_the_ledger_of_format_2(tmp_path):
    shutil.copy(STORED / "state-2.db", tmp_path / "state.db")
    losses = run("losses", "--state-dir", tmp_path, "--format", "json").json["losses"]
    keys = ("owner", "start_offset", "end_offset", "certainty", "cause", "status", "recoverable_from")
    assert [tuple(loss[key] for key in keys) for loss in losses] == [
        ("payments", 9608, 18060, "suspected", "skipped", "recoverable", 12010),
        ("payments", 6000, 9030, "suspected", "skipped", "reread", 6000),
        ("payments", 4808, 6000, "suspected", "skipped", "gone", None),
        ("payments", 8400, 9608, "proven", "time", "gone", None),
        ("payments", 4200, 4808, "proven", "time", "gone", None),
        (None, 5700, 5970, "proven", "truncated", "gone", None),
    ]
    times = [losses[0][key] for key in ("first_record_time", "last_record_time", "at_risk_since")]
    assert times == ["2026-12-29T22:05:58Z", "2026-12-29T23:16:25Z", "2026-12-29T22:26:24Z"]


def test_the_memory_of_format_2(tmp_path):
    shutil.copy(STORED / "state-2.db", tmp_path / "state.db")
    with closing(SqliteStore(tmp_path, "kafka:9092")) as store:
        stored, history = store.recall(store.last_cluster_id()), recall(store, store.last_cluster_id(), WatchOptions())
    again = memory_of(history)
    assert {name: list(again.names[name]) for name in stored.names} == stored.names
    for name, column in stored.arrays.items():
        np.testing.assert_array_equal(again.arrays[name], column, err_msg=name, strict=True)
    assert pairs_of(history).consumer(history.index.pairs.line["mailer", "orders"]).state is State.STALLED


def test_the_settings_and_the_scenario_of_the_second_release():
    consumers = run("status", "--config", "settings-2.yaml", "--format", "json", cwd=STORED).json["consumers"]
    assert {(each["cluster"], each["group"]): each["risk"] for each in consumers} == {
        ("edge", "billing"): "critical",
        ("edge", "shipping"): "ok",
        ("prod", "mailer"): "warning",
        ("prod", "druid"): "unknown",
        ("prod", "billing"): "ok",
        ("prod", "warehouse"): "ok",
        ("prod", "archiver"): "ok",
    }
