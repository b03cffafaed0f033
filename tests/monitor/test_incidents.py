"""What a row of the ledger tells of its incident, and what becomes of it."""

import re

import numpy as np
import pytest

from kafka_headroom.model.names import NameFilter, Owner, Owners
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.report.losses_json import losses_json
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


def log(rig):
    return rig.sim.partition("t", 0).log


def rows(rig):
    return sorted(losses_json(rig.store.losses(), {})["losses"], key=lambda row: row["start_offset"])


def states(rig):
    return [(row["status"], bool(row["rewind"])) for row in rows(rig)]


def timestamp(rig, offset):
    rig.sim.topology(NameFilter())
    return rig.sim.first_records(np.array([0]), np.array([offset])).timestamp_ms[0] / 1000


def skipping(**more):
    rig = Rig.reading(keeps(DAY), interval=60, **more).poll()
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(HOUR)
    rig.sim.commit("g", "t", log(rig).end - 6000)
    (row,) = rig.poll().store.losses()
    return rig, row


@pytest.mark.parametrize("config", [keeps(HOUR), keeps(None, retention_bytes=5_000_000, segment_bytes=1_048_576)])
@pytest.mark.parametrize("down", [False, True])
def test_the_times_of_deleted_records_enclose_them_closely(config, down):
    rig = Rig.reading(config, producer={"rate": 10, "record_bytes": 200}, interval=60).poll()
    rig.run(5 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(2 * MINUTE)
    known = log(rig).end - 1
    at = timestamp(rig, known)
    if down:
        rig.sim.advance(2 * HOUR)
        rig.restart()
        rig.poll()
    else:
        rig.run(2 * HOUR)
    (row,) = rig.store.losses()
    first, last = (at + (offset - known) / 10 for offset in (row.start_offset, row.end_offset - 1))
    assert first - 60 <= row.first_record_time <= first + 0.01
    assert last - 0.01 <= row.last_record_time <= last + 40


def test_the_times_of_skipped_records_enclose_them_closely():
    rig, row = skipping()
    first, last = timestamp(rig, row.start_offset), timestamp(rig, row.end_offset - 1)
    assert first - 40 <= row.first_record_time <= first
    assert last <= row.last_record_time <= last + 40


def test_a_row_says_since_when_its_pair_was_at_risk_and_whose_it_is():
    options = WatchOptions(owners=Owners((Owner("payments", re.compile("g")),)))
    rig = Rig.reading(keeps(HOUR), interval=60, options=options).poll()
    rig.run(15 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    seen = rig.run(40 * MINUTE, lambda: (rig.snapshot.time, rig.risk()))
    rig.restart()
    rig.run(40 * MINUTE)
    (row,) = rig.store.losses()
    assert (row.owner, row.at_risk_since) == ("payments", next(time for time, risk in seen if risk != "ok"))


def test_what_was_not_seen_is_null():
    rig = Rig.reading(keeps(HOUR), group={"state": "stopped"})
    rig.sim.commit("g", "t", 0)
    (row,) = rows(rig.poll())
    assert (row["status"], row["first_record_time"], row["at_risk_since"]) == ("gone", None, None)


def test_the_rewind_is_offered_until_it_is_done_and_the_row_is_reread_after_the_range():
    rig, row = skipping()
    assert states(rig) == [("recoverable", True)]
    rig.sim.commit("g", "t", row.start_offset)
    assert states(rig.poll()) == [("recoverable", False)]
    rig.restart()
    rig.sim.change_group("g", state="running", speed="5x")
    seen = rig.run(20 * MINUTE, lambda: (rig.snapshot.logs.commits.offset[0] >= row.end_offset, states(rig)[0]))
    assert set(seen) == {(False, ("recoverable", False)), (True, ("reread", False))}


def test_a_rewind_into_the_range_leaves_the_part_before_it_to_recover():
    rig, row = skipping()
    rig.sim.commit("g", "t", middle := row.start_offset + 1000)
    rig.poll().sim.change_group("g", state="running", speed="50x")
    rig.run(5 * MINUTE)
    assert [(each["start_offset"], each["end_offset"]) for each in rows(rig)] == [
        (row.start_offset, middle),
        (middle, row.end_offset),
    ]
    assert states(rig) == [("recoverable", True), ("reread", False)]


def test_a_range_that_is_jumped_over_again_was_not_reread():
    rig, row = skipping()
    rig.sim.commit("g", "t", row.start_offset)
    rig.run(3 * MINUTE)
    rig.sim.commit("g", "t", row.end_offset)
    rig.run(3 * MINUTE)
    assert states(rig) == [("recoverable", True)]


def expired():
    rig = Rig.reading(keeps(30 * DAY), interval=300, broker_config={"offsets.retention.minutes": 120}).poll()
    rig.run(20 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(3 * HOUR)
    rig.restart()
    rig.run(3 * HOUR)
    return rig


def test_the_row_of_expired_commits_grows_until_the_group_is_back_and_the_group_stays_listed():
    rig = expired()
    assert (rig.state(), rig.risk(), rig.consumer().why_unknown.name) == ("stopped", "unknown", "EXPIRED")
    assert [row["end_offset"] for row in rows(rig)] == [log(rig).end]
    rig.sim.change_group("g", state="running")
    rig.run(HOUR)
    (row,), skipped = rows(rig), rig.sim.true_losses()[-1]
    assert (row["start_offset"], row["cause"], row["status"]) == (skipped.start_offset, "offsets", "recoverable")
    assert 0 <= row["end_offset"] - skipped.end_offset <= 10 * rig.interval
    assert rig.risk() == "ok"


def test_a_group_whose_expired_commits_are_put_back_reads_the_range():
    rig = expired()
    rig.sim.commit("g", "t", rows(rig)[0]["recoverable_from"])
    assert states(rig.poll()) == [("recoverable", False)]
    rig.sim.change_group("g", state="running", speed="50x")
    rig.run(20 * MINUTE)
    assert states(rig) == [("reread", False)]


def test_a_deleted_group_that_was_never_seen_running_is_not_called_expired():
    rig = Rig.reading(keeps(30 * DAY))
    rig.sim.change_group("g", state="stopped")
    rig.sim.advance(HOUR)
    rig.poll().sim.delete_group("g")
    rig.run(5 * MINUTE)
    assert [row["cause"] for row in rows(rig)] == [None]
    assert not rig.consumers
