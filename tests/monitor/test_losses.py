import pytest

from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps


def total(rig):
    return rig.snapshot.pairs.lost_offsets_total.sum()


def test_a_commit_below_an_empty_log_is_lost_and_not_caught_up():
    rig = Rig(topics={"t": {}})
    rig.sim.fill("t", 5000)
    rig.sim.commit("g", "t", 100)
    rig.sim.delete_records("t", 5000)
    consumer = rig.poll().consumer()
    assert (consumer.lag_offsets, consumer.lost_offsets, consumer.risk.label) == (0, 4900, "lost")


@pytest.mark.parametrize("reset", ["latest", "earliest"])
def test_a_loss_is_one_row_that_grows_and_outlasts_the_reset(reset):
    rig = Rig.reading(keeps(HOUR), group={"reset": reset, "speed": "10x"}).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(2 * HOUR + MINUTE)
    (true,) = rig.sim.true_losses()
    proven = (true.start_offset, true.end_offset, "proven", "time")
    assert (rig.losses, total(rig)) == ([proven], true.end_offset - true.start_offset)

    rig.sim.change_group("g", state="running")
    rig.run(30 * MINUTE)
    assert (rig.risk(), rig.losses[0]) == ("ok", proven)
    skipped = [(each.start_offset, each.end_offset) for each in rig.sim.true_losses() if each.cause == "skipped"]
    assert len(rig.losses) == 1 + len(skipped) == (2 if reset == "latest" else 1)
    for (start, end, certainty, cause), (true_start, true_end) in zip(rig.losses[1:], skipped, strict=True):
        assert (start, certainty, cause) == (true_start, "suspected", "skipped")
        assert true_end <= end <= true_end + 300


def test_a_skipped_range_is_recoverable_until_retention_reaches_it():
    rig = Rig.reading(keeps(HOUR)).poll()
    rig.sim.change_group("g", state="stopped")
    rig.run(90 * MINUTE)
    rig.sim.change_group("g", state="running")

    def rewind():
        return next(loss.rewind_offset for loss in rig.store.losses() if loss.cause == "skipped")

    rig.run(30 * MINUTE)
    assert rewind() == rig.sim.partition("t", 0).log.start
    rig.run(HOUR)
    assert rewind() is None


def test_a_live_reader_that_retention_overtakes_is_suspected():
    rig = Rig.reading(keeps(HOUR), history="1m", group={"speed": "0.2x", "reset": "earliest"}).poll()
    rig.run(100 * MINUTE)
    true = rig.sim.true_losses()[0]
    start, end, certainty, cause = rig.losses[0]
    assert (certainty, cause) == ("suspected", "time")
    assert start <= true.start_offset < end


def test_a_reader_that_commits_seldom_is_not_proven_to_lose_what_it_has_read():
    group = {"topics": ["t"], "reset": "earliest", "speed": "4x", "commit_every": "5m"}
    config = keeps(2 * HOUR, segment_ms=60_000)
    broker = {"log.retention.check.interval.ms": 10_000}
    rig = Rig(history="3h", broker_config=broker, topics={"t": {"config": config, "producer": {"rate": 10}}})
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.start + 900)
    rig.sim.change_group("g", state="running", kind="classic", **group)
    below_start = rig.run(HOUR, lambda: rig.consumer().lost_offsets)
    assert max(below_start) > 0
    assert not rig.sim.true_losses()
    assert [loss for loss in rig.losses if loss[2] == "proven"] == []


def test_size_and_delete_records_are_named_as_causes():
    limited = {"config": keeps(DAY, retention_bytes=4 << 20, segment_bytes=1 << 20), "producer": {"rate": 20}}
    rig = Rig(topics={"limited": limited, "t": {}})
    rig.sim.fill("t", 100, oldest="1h")
    rig.sim.commit("g", "t", 10)
    rig.sim.commit("g", "limited", 0)
    rig.poll().sim.delete_records("t", 60)
    rig.run(HOUR)
    assert {loss.topic: loss.cause for loss in rig.store.losses()} == {"limited": "size", "t": "deleted"}


@pytest.mark.parametrize("may_read", [True, False])
def test_a_transaction_marker_is_no_lag_no_countdown_and_no_proven_loss(may_read):
    rig = Rig(interval=10 * MINUTE, topics={"t": {"config": keeps(DAY)}})
    rig.sim.set_faults(refused_apis=set() if may_read else {"Fetch"})
    rig.sim.add_group("g", topics=["t"], commits="last_record", reset="earliest")
    rig.sim.write("t", [*[{"value": "v", "transactional": True}] * 10, {"marker": "commit"}])
    assert set(rig.run(23 * HOUR, rig.risk)) == {"ok"}
    assert (rig.consumer().lag_offsets, rig.deadline().headroom_seconds) == (0 if may_read else 1, DAY)
    assert set(rig.run(3 * HOUR, rig.risk)) == {"ok"}
    assert rig.sim.partition("t", 0).log.start == 11
    assert rig.losses == ([] if may_read else [(10, 11, "suspected", "time")])


def test_one_lost_offset_is_proven_if_it_was_seen_to_be_a_record():
    rig = Rig(topics={"t": {}})
    rig.sim.fill("t", 100)
    rig.sim.commit("g", "t", 9)
    rig.poll().run(MINUTE)
    rig.sim.delete_records("t", 10)
    rig.run(30)
    assert rig.losses == [(9, 10, "proven", "deleted")]


@pytest.mark.parametrize(("start", "losses"), [(700, []), (710, [(700, 710, "proven", "deleted")])])
def test_a_streams_purge_is_a_loss_only_past_the_commit(start, losses):
    topic = "app-x-repartition"
    rig = Rig(topics={topic: {"config": keeps(None)}})
    rig.sim.fill(topic, 720)
    rig.sim.commit("app", topic, 0)
    rig.poll().sim.commit("app", topic, 700)
    rig.sim.delete_records(topic, start)
    rig.run(15 * MINUTE)
    assert (rig.losses, rig.risk("app", topic)) == (losses, "lost" if losses else "ok")


def test_a_rewind_below_the_start_loses_nothing_that_was_committed():
    rig = Rig(topics={"t": {}})
    rig.sim.fill("t", 100)
    rig.sim.commit("g", "t", 100)
    rig.sim.delete_records("t", 60)
    rig.poll().sim.commit("g", "t", 10)
    rig.run(30 * MINUTE)
    assert (rig.losses, rig.consumer().lost_offsets) == ([], 0)


def test_a_deleted_group_is_suspected_only_if_it_left_records_unread():
    rig = Rig.reading(keeps(DAY))
    rig.sim.add_group("done", topics=["t"])
    rig.poll().run(MINUTE)
    rig.sim.change_group("g", state="stopped")
    rig.run(20 * MINUTE)
    rig.sim.change_producer("t", rate=0)
    rig.run(MINUTE)
    rig.sim.change_group("done", state="stopped")
    for group in ("g", "done"):
        rig.sim.delete_group(group)
    rig.run(2 * MINUTE)
    assert rig.losses == []
    rig.run(30)
    assert [(loss.group, loss.cause) for loss in rig.store.losses()] == [("g", None)]
    rig.run(HOUR + MINUTE)
    assert rig.snapshot.pairs.names == []


@pytest.mark.parametrize("recreated", [False, True])
def test_a_deleted_topic_takes_what_was_unread_and_its_pairs_go(recreated):
    rig = Rig.reading(keeps(HOUR), group={"delay": "20m"}).poll()
    rig.sim.delete_topic("t")
    if recreated:
        rig.sim.create_topic("t", config=keeps(HOUR), producer={"rate": 10})
        rig.sim.change_group("g", delay=0)
    rig.run(3 * MINUTE)
    assert rig.losses == [(60_000, 72_000, "suspected", "topic_deleted")]
    assert (rig.unknown, list(rig.consumers)) == ({}, [("g", "t")] if recreated else [])
    assert rig.snapshot.pairs.last_active[0] > 0, "or the alert on the loss would not fire"


def stopped_at(offset, end):
    rig = Rig(topics={"t": {}})
    rig.sim.fill("t", end)
    rig.sim.commit("g", "t", offset)
    return rig.poll()


def test_a_reset_after_the_log_had_drained_still_skips():
    rig = stopped_at(100, 1000)
    rig.sim.delete_records("t", 1000)
    rig.run(30)
    rig.sim.fill("t", 500)
    rig.sim.commit("g", "t", 1500)
    rig.run(30)
    assert rig.losses == [(100, 1000, "proven", "deleted"), (1000, 1500, "suspected", "skipped")]


def test_skipped_records_can_be_lost_again_after_the_rewind():
    rig = stopped_at(100, 1000)
    for start, commit in ((400, 100), (400, 1000), (400, 400), (700, 400)):
        rig.sim.delete_records("t", start)
        rig.sim.commit("g", "t", commit)
        rig.run(11 * MINUTE)
    assert (rig.risk(), rig.consumer().lost_offsets, rig.losses[0][:3]) == ("lost", 300, (100, 700, "proven"))


def test_a_gap_that_waits_for_the_next_commit_is_not_ok():
    rig = stopped_at(10, 1000)
    rig.sim.commit("g", "t", 100)
    rig.poll().sim.delete_records("t", 400)
    assert (rig.run(30, rig.risk), rig.losses) == (["unknown"], [])
    assert rig.run(11 * MINUTE, rig.risk)[-1] == "lost"


def test_records_and_commits_that_both_went_while_we_were_down():
    rig = stopped_at(100, 1000)
    rig.sim.fill("t", 2000)
    rig.sim.delete_records("t", 2500)
    rig.sim.delete_group("g")
    rig.restart()
    rig.run(3 * MINUTE)
    assert rig.losses == [(100, 2500, "suspected", None), (2500, 3000, "suspected", None)]
