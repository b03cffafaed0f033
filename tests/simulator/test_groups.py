import pytest

from kafka_headroom.model.cluster.group import Group, Membership
from tests.simulator.staging import COMPACTED, DAY, HOUR, MINUTE, commit_of, log, losses, one_topic, roll, write

ONE_HOUR = {"retention.ms": 3_600_000, "segment.ms": 599_500}  # segments of 600 records at one a second
STEADY = {"rate": 1}


@pytest.mark.parametrize(
    ("fields", "commit"),
    [
        ({}, 1000),
        ({"commit_every": "5m"}, 900),
        ({"speed": "0.25x"}, 250),
        ({"speed": "0.5/s"}, 500),
        ({"speed": "10x"}, 1000),
        ({"delay": "2m"}, 880),
        ({"delay": "2m", "speed": 0.5}, 440),
        ({"schedule": {"every": "10m", "lasts": "1m", "first": "2m"}}, 780),
        ({"schedule": {"every": "2m", "lasts": "20s", "crashes": True}, "commit_every": "30s"}, None),
    ],
)
def test_where_a_group_has_committed_after_1000_records(fields, commit):
    simulator = one_topic(producer=STEADY, groups={"g": fields})
    simulator.advance(1000)
    assert commit_of(simulator) == commit


def test_a_reader_cannot_save_up_speed_while_it_waits_for_a_burst():
    simulator = one_topic(producer={"rate": 1, "bursts": {"every": "1h", "lasts": "1s"}}, groups={"g": {"speed": 10}})
    simulator.advance(HOUR + 100)
    assert commit_of(simulator) == 3600 + 1000


def test_a_weekday_batch_rests_from_friday_to_monday():
    schedule = {"every": "1d", "lasts": "1h", "first": "2h", "weekdays": True}
    simulator = one_topic(producer=STEADY, groups={"g": {"schedule": schedule}})
    simulator.advance(7 * DAY + HOUR)
    assert commit_of(simulator) == 4 * DAY + 3 * HOUR
    simulator.advance(HOUR + 5)
    assert commit_of(simulator) == log(simulator).end


@pytest.mark.parametrize(("state", "commit", "members"), [("stopped", 100, 0), ("crashed", 60, 0), ("hung", 60, 2)])
def test_ways_to_die(state, commit, members):
    simulator = one_topic(producer=STEADY, groups={"g": {"commit_every": "1m", "members": 2}})
    simulator.advance(100)
    simulator.change_group("g", state=state)
    simulator.advance(HOUR)
    assert commit_of(simulator) == commit
    assert simulator.groups().groups == [Group("g", "classic", members > 0)]
    assert simulator.memberships(["g"])["g"].members == members


@pytest.mark.parametrize(("reset", "skipped"), [("earliest", []), ("latest", [("skipped", 1200, 5000, 5000)])])
def test_a_stopped_group_loses_records_and_then_resets(reset, skipped):
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {"reset": reset, "speed": 2}})
    simulator.advance(100)
    simulator.change_group("g", state="stopped")
    simulator.advance(4100)
    assert losses(simulator) == []  # the first segment is exactly as old as the limit
    simulator.advance(800)
    assert losses(simulator) == [("time", 100, 600, 4500)]
    simulator.advance(100)
    simulator.change_group("g", state="running")
    simulator.advance(5)
    assert losses(simulator) == [("time", 100, 1200, 4500), *[(c, a, 5100, 5100) for c, a, *_ in skipped]]
    assert commit_of(simulator) == (1210 if reset == "earliest" else 5105)


def test_what_was_read_but_not_yet_committed_is_not_lost():
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {"commit_every": "1d"}})
    simulator.commit("g", "t", 0)
    simulator.advance(3 * HOUR)
    assert commit_of(simulator) == 0 < log(simulator).start
    assert losses(simulator) == []


def test_a_loss_names_the_rule_that_caused_it():
    simulator = one_topic({"retention.bytes": 1000, "segment.bytes": 1000})
    simulator.fill("t", 30, record_bytes=100)
    simulator.commit("g", "t", 2)
    simulator.delete_records("t", 5)
    simulator.advance(5 * MINUTE)
    assert losses(simulator) == [("deleted", 2, 5, 0), ("size", 5, 20, 300)]


def test_a_topic_that_the_group_left_keeps_its_commit_and_is_no_loss():
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {}})
    simulator.create_topic("next")
    simulator.advance(100)
    simulator.change_group("g", topics=["next"])
    simulator.advance(DAY)
    assert simulator.memberships(["g"]) == {"g": Membership(1, {"next": {0}})}
    assert simulator.partition("t").readers[0].commit == 100
    assert losses(simulator) == []
    simulator.advance(6 * DAY + 10 * MINUTE)
    assert simulator.partition("t").readers[0].commit is None


@pytest.mark.parametrize(
    ("kind", "expires_at"),
    [("classic", 10 * HOUR + HOUR), ("consumer", 10 * HOUR + 10 * MINUTE), ("standalone", HOUR + 10 * MINUTE)],
)
def test_commits_expire_by_the_rule_of_their_kind_of_group(kind, expires_at):
    """Its last commit is at 100 s, and its members hang on until 10 h."""
    simulator = one_topic(None, STEADY, {"g": {"kind": kind}}, broker_config={"offsets.retention.minutes": 60})
    simulator.advance(100)
    simulator.change_group("g", state="hung")
    if expires_at > 10 * HOUR:
        simulator.advance(10 * HOUR - 100)
        simulator.change_group("g", state="crashed")
    simulator.advance(expires_at - simulator.elapsed - 1)
    assert commit_of(simulator) == 100
    simulator.advance(1)
    assert (commit_of(simulator), simulator.groups().groups) == (None, [])
    assert losses(simulator) == [("offsets", 100, expires_at, expires_at)]


@pytest.mark.parametrize("kind", ["classic", "consumer", "standalone"])
def test_a_running_group_keeps_its_commits(kind):
    simulator = one_topic(groups={"g": {"kind": kind}}, broker_config={"offsets.retention.minutes": 1})
    simulator.advance(DAY)
    assert commit_of(simulator) == 0
    assert not simulator.timeline()


def test_a_share_group_is_moved_along_silently():
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {"kind": "share"}})
    simulator.change_group("g", state="stopped")
    simulator.advance(2 * HOUR)
    assert commit_of(simulator) == log(simulator).start > 0
    assert losses(simulator) == [("time", 0, log(simulator).start, 4500)]


def test_a_marker_keeps_some_groups_one_behind_and_is_no_loss():
    simulator = one_topic(ONE_HOUR, groups={"g": {"commits": "last_record"}, "position": {}})
    write(simulator, "A:1 B:1", transactional=True)
    simulator.write("t", [{"marker": "commit"}])
    simulator.advance(MINUTE)
    assert (commit_of(simulator), commit_of(simulator, "position")) == (2, 3)
    simulator.advance(2 * HOUR)
    assert (commit_of(simulator), log(simulator).start, losses(simulator)) == (2, 3, [])


def test_an_open_transaction_holds_a_read_committed_group():
    simulator = one_topic(producer=STEADY, groups={"g": {"read_committed": True}})
    simulator.advance(10)
    write(simulator, "A:1", transactional=True)
    simulator.advance(90)
    assert commit_of(simulator) == 10
    simulator.write("t", [{"marker": "abort"}])
    simulator.advance(5)
    assert (commit_of(simulator), simulator.partition("t").readers[0].cache) == (107, {})


def test_gaps_cost_a_reader_no_time():
    simulator = one_topic(COMPACTED, {"rate": 1, "keys": 100}, history="1d")
    simulator.add_group("g", topics=["t"], reset="earliest", speed=10)
    simulator.advance(30)
    assert commit_of(simulator) == log(simulator).end


def test_only_a_group_that_holds_the_key_misses_its_tombstone():
    simulator = one_topic(COMPACTED | {"delete.retention.ms": 0}, groups={"early": {}, "g": {}, "healthy": {}})
    simulator.change_group("early", state="stopped")
    write(simulator, "A:1")
    simulator.advance(5)
    simulator.change_group("g", state="stopped")
    write(simulator, "A:null")
    roll(simulator, "B:1")
    assert simulator.missed_tombstones() == []
    roll(simulator, "B:2")
    assert [(missed.group, missed.key, missed.offset) for missed in simulator.missed_tombstones()] == [("g", "A", 1)]


def test_generated_tombstones_are_missed_by_a_group_that_was_away():
    config = COMPACTED | {"delete.retention.ms": 600_000}
    simulator = one_topic(config, {"rate": 1, "keys": 5000, "tombstone_every": 10}, {"g": {}, "healthy": {}})
    simulator.advance(100)
    simulator.change_group("g", state="stopped")
    simulator.advance(600)
    assert simulator.missed_tombstones() == []
    simulator.advance(200)
    first = simulator.missed_tombstones()[0]
    assert (first.offset, first.count) == (109, 2)
    assert {missed.group for missed in simulator.missed_tombstones()} == {"g"}


def test_a_deleted_topic_is_a_loss_for_those_who_had_not_read_it():
    simulator = one_topic(producer=STEADY, groups={"g": {"speed": "0.25x"}, "healthy": {}})
    simulator.advance(1000)
    simulator.delete_topic("t")
    assert losses(simulator) == [("topic_deleted", 250, 1000, 1000)]


def test_a_tool_that_moves_a_stopped_consumer_forward_skips_records():
    simulator = one_topic(producer=STEADY, groups={"g": {}})
    simulator.advance(100)
    simulator.change_group("g", state="stopped")
    simulator.advance(900)
    simulator.commit("g", "t", 5000)
    for offset in (100, 900):
        simulator.commit("never-ran", "t", offset)
    assert losses(simulator) == [("skipped", 100, 1000, 1000)]


def test_each_deletion_is_a_step_of_one_loss():
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {}})
    simulator.change_group("g", state="stopped")
    simulator.advance(5100)
    assert losses(simulator) == [("time", 0, 1200, 4500)]
    assert [(step.start_offset, step.end_offset) for step in simulator.true_loss_steps()] == [(0, 600), (600, 1200)]
