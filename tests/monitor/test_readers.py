"""A reader whose position is kept elsewhere is a group like any other, for as long as its source answers."""

import json
import re
import threading

import pytest

from kafka_headroom.model.reader import Reader, ReaderState, SourceError
from kafka_headroom.model.watch_options import WatchOptions
from lab.product import run
from lab.waiting import eventually
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


class Source:
    def __init__(self):
        self.answer, self.free = None, threading.Event()
        self.free.set()

    def read(self):
        self.free.wait()
        if isinstance(self.answer, Exception):
            raise self.answer
        return ReaderState({"t": {0: self.answer}})


def watching(retention=4 * HOUR, name="etl", timeout=5, **more):
    source = Source()
    options = WatchOptions(readers=(Reader(name, source.read, timeout=timeout),))
    rig = Rig.reading(keeps(retention), interval=300, options=options, **more)
    source.answer = rig.sim.partition("t", 0).log.end
    return rig.poll(), source


def reasons(rig):
    return [(each.reason, each.withheld) for each in rig.snapshot.unknown]


def test_one_that_stands_still_is_expected_pages_and_loses():
    rig, source = watching()
    assert rig.consumer("etl").last_active is not None
    assert list(dict.fromkeys(rig.run(5 * HOUR, lambda: rig.risk("etl")))) == ["ok", "warning", "critical", "lost"]
    source.answer = rig.sim.partition("t", 0).log.end
    rig.run(10 * MINUTE)
    assert rig.losses[0][2:] == ("proven", "time")
    assert {row.rewind_offset for row in rig.store.losses()} == {None}
    assert rig.risk("etl") != "lost"


def test_a_source_that_fails_makes_its_pairs_stale_and_they_count_down():
    rig, source = watching()
    source.answer = SourceError("it is down")
    rig.run(HOUR)
    assert (rig.consumer("etl").stale, rig.risk("etl"), rig.risk("g")) == (True, "unknown", "ok")
    assert rig.deadline(group="etl").headroom_seconds == 3 * HOUR
    assert reasons(rig) == [("reader etl: it is down", True)]


def test_polls_go_on_while_a_source_hangs():
    rig, source = watching(timeout=0.5)
    source.free.clear()
    eventually(lambda: rig.poll().consumer("etl").stale)
    assert reasons(rig) == [("reader etl: its source did not answer in time", True)]
    source.free.set()
    eventually(lambda: not rig.poll().consumer("etl").stale)


def test_it_has_no_commit_to_expire_and_no_row_when_it_is_taken_out_of_the_settings():
    rig, source = watching(30 * DAY, broker_config={"offsets.retention.minutes": 60})
    source.answer += 1
    rig.run(2 * HOUR)
    assert (rig.risk("etl"), rig.deadline("offsets", "etl")) == ("ok", None)
    rig.options = WatchOptions()
    rig.restart()
    rig.run(HOUR)
    assert (list(rig.consumers), rig.losses) == ([("g", "t")], [])


def test_it_never_hides_a_group_of_the_same_name():
    rig, _ = watching(name="g")
    rig.run(HOUR)
    assert rig.consumer().lag_seconds < MINUTE
    assert "rename the reader" in reasons(rig)[0][0]


def test_one_that_is_only_declared_is_always_unknown():
    options = WatchOptions(readers=(Reader("druid", topics=re.compile("t")),), expect_groups=re.compile(".*"))
    rig = Rig.reading(keeps(HOUR), interval=300, options=options).poll()
    assert set(rig.run(3 * HOUR, lambda: rig.consumer("druid").why_unknown.name)) == {"DECLARED"}
    assert (rig.losses, reasons(rig)) == ([], [])


def test_plan_and_review_count_them(tmp_path):
    topic = {"config": {"retention.ms": 30 * DAY * 1000}, "producer": {"rate": 1}}
    scenario = {"version": 1, "history": "2d", "topics": {"clicks": topic, "orders": topic}}
    readers = [{"name": "druid", "topics": "clicks"}, {"name": "etl", "positions": "positions.json"}]
    for name, content in (
        ("scenario.yaml", scenario),
        ("settings.yaml", {"scenario": "./scenario.yaml", "at": "0s", "format": "json", "readers": readers}),
        ("positions.json", {"orders": {"0": 0}}),
    ):
        (tmp_path / name).write_text(json.dumps(content))

    def command(*words):
        return run(*words, "--config", "settings.yaml", cwd=tmp_path).json

    verdicts = {each["topic"]: each["verdict"] for each in command("review", "--downtime", "10d")["topics"]}
    assert verdicts == {"clicks": "unknown", "orders": "ok"}
    clicks, orders = (command("plan", name, "--set", "retention.ms=1d") for name in ("clicks", "orders"))
    assert [(each["group"], each["unread_offsets_deleted"]) for each in clicks["groups"]] == [("druid", None)]
    (etl,) = orders["groups"]
    assert (etl["group"], etl["unread_offsets_deleted"]) == ("etl", pytest.approx(DAY, abs=5))
