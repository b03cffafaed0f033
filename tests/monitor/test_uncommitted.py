"""Partitions without a commit, over longer times than a real broker can be watched for."""

from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps, unknown_of


def test_a_commit_that_has_expired_still_marks_what_is_unread():
    broker = {"offsets.retention.minutes": 60}
    rig = Rig.reading(keeps(DAY), partitions=2, interval=5 * MINUTE, broker_config=broker, group={"kind": "standalone"})
    rig.poll().run(10 * MINUTE)
    rig.sim.change_group("g", stuck_partitions=[1])
    rig.run(55 * MINUTE)
    assert (rig.risk(), rig.consumer().cause.label, rig.deadline("offsets").partition) == ("critical", "offsets", 1)
    rig.run(HOUR)
    pair = rig.consumer()
    assert (pair.uncommitted_partitions, pair.lag_offsets, pair.risk.label) == (1, 115 * MINUTE * 10, "critical")
    assert ([cause for *_, cause in rig.losses], rig.unknown) == (["offsets"], {})


def test_a_partition_that_nobody_is_known_to_read_makes_a_pair_unknown_and_never_lost():
    rig = Rig(interval=10 * MINUTE, topics={"t": {"partitions": 2, "config": keeps(HOUR)}})
    rig.sim.commit("g", "t", 0)
    assert rig.poll().risk() == "ok"
    rig.sim.fill("t", 100, partition=1)
    assert set(rig.run(50 * MINUTE, rig.risk)) == {"unknown"}
    assert (rig.consumer().uncommitted_partitions, unknown_of(rig.snapshot)) == (1, {})
    rig.run(HOUR)
    assert (rig.risk(), rig.losses) == ("ok", [])


def test_a_new_group_that_starts_at_the_end_has_lost_nothing_that_went_before_its_first_commit():
    rig = Rig(
        history="2h",
        interval=5 * MINUTE,
        topics={"t": {"partitions": 2, "config": keeps(HOUR), "producer": {"rate": 1}}},
    )
    rig.poll().sim.add_group("g", topics=["t"], commit_every="3h")
    assert set(rig.run(175 * MINUTE, rig.risk)) == {"unknown"}
    assert (set(rig.run(10 * MINUTE, rig.risk)), rig.losses) == ({"ok"}, [])


def test_a_group_that_comes_back_at_the_end_of_an_added_partition_has_skipped_it():
    rig = Rig.reading(keeps(DAY), group={"speed": "5x"}).poll()
    rig.sim.change_group("g", state="stopped")
    rig.sim.add_partitions("t", 1)
    rig.run(20 * MINUTE)
    rig.sim.change_group("g", state="running")
    rig.run(MINUTE)
    ((start, end, certainty, cause),), (true,) = rig.losses, rig.sim.true_losses()
    assert (start, certainty, cause, true.end_offset <= end) == (0, "suspected", "skipped", True)


def test_a_running_group_is_only_suspected_of_losing_a_tail():
    rig = Rig.reading(keeps(DAY), group={"delay": "10m"}).poll()
    rig.run(MINUTE)
    end = rig.sim.partition("t", 0).log.end
    rig.sim.truncate("t", drop=100)
    rig.run(MINUTE)
    assert rig.losses == [(end - 100, end, "suspected", "truncated")]
