import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.model.cluster.protocol import MAX_TIMESTAMP
from tests.simulator.staging import (
    COMPACTED,
    HOUR,
    START_MS,
    bases,
    commit_of,
    list_offset,
    log,
    losses,
    offsets_left,
    one_topic,
    write,
)

ONE_HOUR = {"retention.ms": 3_600_000, "segment.ms": 599_500}  # segments of 600 records at one a second
STEADY = {"rate": 1}


def epoch_end(simulator, epoch):
    return simulator.partition("t").epochs.end_of(epoch, log(simulator))


def commit_epoch(simulator):
    return simulator.partition("t").readers[0].commit_epoch


@pytest.mark.parametrize("where", [{"to": 700}, {"drop": 800}])
def test_the_tail_goes_and_its_offsets_are_used_again(where):
    simulator = one_topic(ONE_HOUR, STEADY, events=[{"at": 1500, "do": "truncate", "topic": "t", **where}])
    simulator.advance(1500)
    assert (log(simulator).end, log(simulator).size, bases(simulator)) == (700, 700 * 200, [0, 600])
    assert list_offset(simulator, MAX_TIMESTAMP) == (699, START_MS + 700_000)
    simulator.advance(100)
    assert log(simulator).end == 800
    assert list_offset(simulator, START_MS + 701_000) == (700, START_MS + 1_501_000)


def test_a_wiped_log_starts_again_below_its_old_start():
    simulator = one_topic(ONE_HOUR, STEADY, {"g": {}})
    simulator.advance(2 * HOUR)
    simulator.truncate("t", to=0)
    simulator.advance(50)
    assert (log(simulator).start, log(simulator).end, commit_of(simulator), losses(simulator)) == (0, 50, 50, [])


def test_a_log_cannot_be_truncated_past_its_end():
    with pytest.raises(UserError, match="t-0 ends at offset 0"):
        one_topic().truncate("t", to=1)


@pytest.mark.parametrize("where", [{}, {"to": 1, "drop": 1}])
def test_the_event_needs_one_place(where):
    with pytest.raises(UserError, match="give either `to`"):
        one_topic(events=[{"do": "truncate", "topic": "t", **where}])


@pytest.mark.parametrize(("read", "lost_from"), [(200, 500), (800, 800)])
def test_a_stopped_group_loses_what_it_had_not_read_and_goes_back_when_it_starts(read, lost_from):
    simulator = one_topic(producer=STEADY, groups={"g": {"speed": 2}})
    simulator.advance(read)
    simulator.change_group("g", state="stopped")
    simulator.advance(1000 - read)
    simulator.truncate("t", to=500)
    simulator.advance(1000)
    assert (commit_of(simulator), commit_epoch(simulator)) == (read, 0)
    simulator.change_group("g", state="running")
    simulator.advance(5)
    assert (commit_of(simulator), commit_epoch(simulator)) == (min(read, 500) + 10, 1)
    assert losses(simulator) == [("truncated", lost_from, 1000, 1000)]


def test_a_commit_without_an_epoch_skips_the_offsets_that_were_used_again():
    simulator = one_topic(producer=STEADY)
    simulator.advance(1000)
    simulator.commit("g", "t", 1000)
    simulator.truncate("t", to=500)
    simulator.advance(1000)
    assert commit_epoch(simulator) == -1
    simulator.change_group("g", state="running")
    assert losses(simulator) == [("skipped", 500, 1000, 2000)]


@pytest.mark.parametrize("speed", ["unlimited", "3x"])
def test_a_delayed_reader_waits_at_the_new_end_for_the_new_records(speed):
    simulator = one_topic(producer=STEADY, groups={"g": {"delay": 300, "speed": speed}})
    simulator.advance(1000)
    simulator.truncate("t", to=800)
    simulator.advance(250)
    assert commit_of(simulator) == 800
    simulator.advance(100)
    assert (commit_of(simulator), losses(simulator)) == (850, [("truncated", 800, 1000, 1000)])


def test_a_transaction_whose_marker_goes_is_open_again():
    simulator = one_topic()
    write(simulator, "A:1 B:1", transactional=True)
    simulator.write("t", [{"marker": "abort"}])
    simulator.truncate("t", drop=1)
    assert log(simulator).stable_end == 0
    simulator.truncate("t", to=0)
    write(simulator, "C:1")
    assert log(simulator).stable_end == 1


def test_a_truncated_log_is_compacted_again():
    simulator = one_topic(COMPACTED, {"rate": 1, "keys": 100})
    simulator.advance(HOUR)
    simulator.truncate("t", drop=120)
    simulator.advance(HOUR)
    assert len([offset for offset in offsets_left(simulator) if offset < log(simulator).clean_end]) == 100


def test_each_epoch_ends_where_the_next_began():
    simulator = one_topic(ONE_HOUR, STEADY, brokers=2)
    simulator.advance(100)
    simulator.stop_broker(1)
    simulator.advance(100)
    simulator.start_broker(1)
    simulator.advance(100)
    assert [epoch_end(simulator, epoch) for epoch in range(-1, 4)] == [(-1, -1), (0, 100), (1, 200), (2, 300), (-1, -1)]
    simulator.truncate("t", to=150)
    simulator.advance(1000)
    assert [epoch_end(simulator, epoch) for epoch in range(4)] == [(0, 100), (1, 150), (1, 150), (3, 1150)]
    simulator.advance(2 * HOUR)
    assert epoch_end(simulator, 0) == (0, log(simulator).start)


def test_a_follower_that_stops_changes_no_epoch():
    simulator = one_topic(brokers=2)
    simulator.stop_broker(2)
    assert simulator.partition("t").epochs.current == 0
