"""Groups that look as if they were in trouble and are not; and the same groups once they are."""

import pytest

from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


def nightly(hours=36, **group):
    schedule = {"every": "1d", "first": "2h", "lasts": "1h"}
    group = {"schedule": schedule, "speed": "40x", "reset": "earliest", **group}
    rig = Rig.reading(keeps(hours * HOUR), history="2d", interval=15 * MINUTE, producer={"rate": 1}, group=group).poll()
    rig.run(DAY + 4 * HOUR)
    return rig


@pytest.mark.parametrize("kind", ["classic", "standalone"])
def test_a_nightly_job_is_quiet_once_it_has_come_back_twice_and_pages_in_time_when_it_stops(kind):
    rig = nightly(kind=kind)
    rig.restart()
    assert set(rig.run(DAY, rig.risk)) == {"ok"}
    rig.sim.change_group("g", state="stopped")
    risks = rig.run(30 * HOUR, rig.risk)
    due = 22 * 4  # polls
    assert due < risks.index("warning") <= due + 3 * 4
    assert (risks[-1], rig.sim.true_losses()) == ("critical", [])


def test_a_nightly_job_warns_as_soon_as_its_next_run_would_be_too_late():
    rig = nightly()
    rig.run(11 * HOUR)
    rig.sim.alter_config("t", {"retention.ms": 22 * HOUR * 1000})
    assert rig.run(15 * MINUTE, rig.risk) == ["warning"]


def test_a_poisoned_partition_is_not_excused_by_the_rhythm_of_the_others():
    rig = nightly()
    rig.sim.add_partitions("t", 1)
    rig.sim.change_group("g", stuck_partitions=[1])
    assert (rig.run(30 * HOUR, rig.risk)[-1], rig.sim.true_losses()) == ("critical", [])


def test_a_replay_of_most_of_the_window_never_alerts():
    rig = Rig.reading(keeps(HOUR), group={"speed": "3x"}).poll()
    rig.run(15 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.end - 48 * MINUTE * 10)
    risks = rig.run(5 * MINUTE, rig.risk)
    rig.sim.change_group("g", state="running")
    assert (set(risks + rig.run(40 * MINUTE, rig.risk)), rig.losses) == ({"ok"}, [])


def test_a_replay_that_never_starts_counts_down_to_the_records_that_it_has_not_read():
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.sim.change_group("g", state="stopped")
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.start)
    rig.run(50 * MINUTE)
    assert (rig.risk(), rig.deadline().time_to_loss_seconds) == ("critical", pytest.approx(10 * MINUTE, abs=10))


@pytest.mark.parametrize(
    ("group", "rows"),
    [
        ({}, 0),
        ({"schedule": {"every": "10m", "lasts": "1m"}, "commit_every": "60s"}, 0),
        ({"state": "stopped"}, 1),
        ({"speed": "0.2x"}, 1),
    ],
    ids=["healthy", "in runs", "stopped", "slow"],
)
def test_after_an_absence_longer_than_the_window_only_a_group_that_was_losing_ground_is_suspected(group, rows):
    rig = Rig.reading(keeps(HOUR), group={"reset": "earliest"}).poll()
    rig.sim.change_group("g", **group)
    rig.run(35 * MINUTE)
    rig.sim.change_producer("t", rate=50)
    rig.sim.advance(2 * HOUR)
    rig.sim.change_group("g", state="running")
    rig.sim.advance(MINUTE)
    rig.restart()
    assert len([loss for loss in rig.poll().losses if loss[3] != "skipped"]) == rows == bool(rig.sim.true_losses())


def test_a_reader_with_hourly_checkpoints_is_not_proven_to_lose_what_its_next_one_covers():
    group = {"kind": "standalone", "commit_every": "1h", "delay": "5h"}
    rig = Rig.reading(keeps(DAY), history="6h", interval=5 * MINUTE, group=group).poll()
    rig.run(4 * HOUR + 40 * MINUTE)
    rig.sim.delete_records("t", rig.sim.partition("t", 0).readers[0].commit + 1000)
    assert "lost" not in rig.run(30 * MINUTE, rig.risk)
    assert not rig.sim.true_losses()


def test_a_streams_application_goes_on_from_the_start_and_so_skips_nothing():
    rig = Rig.reading(keeps(HOUR), group={"kind": "streams", "reset": "earliest"}, interval=5 * MINUTE).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(80 * MINUTE)
    rig.sim.change_group("g", state="running")
    rig.run(5 * MINUTE)
    assert {cause for *_, cause in rig.losses} == {"time"}


def test_a_deploy_just_before_an_outage_of_the_exporter_is_no_loss():
    rig = Rig.reading(keeps(2 * HOUR), history="3h", interval=60).poll()
    rig.run(20 * MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(3 * MINUTE)
    rig.sim.change_group("g", state="running")
    rig.sim.advance(3 * HOUR)
    rig.restart()
    assert (rig.poll().risk(), rig.losses) == ("ok", [])
