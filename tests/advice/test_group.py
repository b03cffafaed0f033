"""The advice for each case, and that following it does what it says."""

import re

import pytest

from kafka_headroom.advice.group.look import Look
from kafka_headroom.report.group_json import group_json
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.text.units import parse_bytes, parse_duration
from lab.product import run
from tests.monitor.rig import DAY, HOUR, MINUTE, Rig, keeps
from tests.server.pages.support import ORDERS, scenario


def watched(config=None, *, partitions=4, members=2, **rest):
    rig = Rig.reading(
        config or keeps(4 * HOUR), partitions=partitions, group={"members": members}, interval=120, **rest
    )
    rig.poll().run(12 * MINUTE)
    return rig


def after(rig, seconds, **change):
    rig.sim.change_group("g", **change)
    rig.run(seconds)
    return rig


def looked_at(rig):
    cluster = rig.sim.connect()
    look = Look.of("g", rig.monitor.for_group("g", cluster).poll(), cluster)
    return group_json(look, rig.snapshot, rig.store.losses(), Ledger({rig.snapshot.cluster_id: "kafka:9092"}), {})


def advice(rig):
    """The first for each action."""
    return {each["action"]: each for each in reversed(looked_at(rig)["advice"])}


def follow(rig, step):
    changes = step["command"].rpartition("--add-config ")[2]
    rig.sim.alter_config("t", dict(change.split("=") for change in changes.split(",")))
    return rig.poll()


@pytest.mark.parametrize("change", [{"state": "running"}, {"delay": "20m"}, {"commit_every": "4m"}], ids=str)
def test_a_group_that_is_fine_gets_none(change):
    assert advice(after(watched(), 2 * HOUR, **change)) == {}


@pytest.mark.parametrize(
    ("config", "key"),
    [
        (keeps(4 * HOUR), "retention.ms"),
        (keeps(None, retention_bytes=8 << 20, segment_bytes=1 << 20), "retention.bytes"),
    ],
)
def test_raising_retention_buys_what_was_said(config, key):
    rig = after(watched(config), 3.5 * HOUR, state="stopped")
    steps = advice(rig)
    assert steps.keys() == {"raise-retention", "start-consumers"}
    message = steps["raise-retention"]["message"]
    assert message.startswith(f"Raise {key} from")
    bought = parse_duration(re.search("stand still for (.*?);", message)[1])
    follow(rig, steps["raise-retention"])
    assert looked_at(rig)["partitions"][0]["headroom_seconds"] == pytest.approx(bought, rel=0.03)
    assert advice(rig).keys() == {"start-consumers"}


def test_the_disk_is_what_the_topic_then_takes():
    rig = after(watched(history="6h"), 3.5 * HOUR, state="stopped")
    step, before = advice(rig)["raise-retention"], rig.snapshot.logs.size_bytes.sum()
    follow(rig, step).sim.advance(DAY)
    rig.restart()
    grown = rig.poll().snapshot.logs.size_bytes.sum() - before
    assert grown == pytest.approx(parse_bytes(re.search("up to (.*?) more disk", step["message"])[1]), rel=0.15)


def test_less_is_advised_where_the_disk_is_small_and_its_room_is_never_guessed():
    def message(disk):
        return advice(after(watched(disk=disk), 3.5 * HOUR, state="stopped"))["raise-retention"]["message"]

    def retention(text):
        return parse_duration(re.search(r" to (.*?)\.", text)[1])

    small, untold = message("200MiB"), message(None)
    assert 4 * HOUR < retention(small) < retention(untold)
    assert "The fullest volume" in small
    assert "Make room first" not in small
    assert "Make room first" in message("140MiB")
    assert "The brokers do not tell" in untold


def test_a_long_window_is_raised_too():
    rig = Rig.reading(keeps(30 * DAY), history="17d", producer={"rate": 0.1}, group={"delay": "16d"})
    assert "retention.ms from 30d to" in advice(rig.poll())["raise-retention"]["message"]


def test_one_stuck_partition_is_named_with_its_offset_and_host():
    group = looked_at(after(watched(), 20 * MINUTE, stuck_partitions=[3]))
    (step,), worst = group["advice"], group["partitions"][0]
    offset, member = worst["committed_offset"], worst["member"]
    assert step["message"].startswith(f"Partition 3 is stuck at offset {offset},")
    assert f"held by {member['client_id']} on {member['host']}." in step["message"]
    assert step["command"].endswith(f"--group g --topic t:3 --reset-offsets --to-offset {offset + 1} --execute")


@pytest.mark.parametrize(("stuck", "words"), [([1, 3], "One consumer is stuck"), ([0, 1, 2, 3], "2 members are stuck")])
def test_no_record_is_blamed_where_a_whole_consumer_stands_still(stuck, words):
    (step,) = looked_at(after(watched(), 20 * MINUTE, stuck_partitions=stuck))["advice"]
    assert (step["action"], step["command"]) == ("unstick-partition", None)
    assert step["message"].startswith(words)


@pytest.mark.parametrize(
    ("members", "room"),
    [
        (1, "partitions for 7 more; 2 more would do"),
        (4, "partitions for 4 more. That is too few"),
        (8, "would be idle"),
    ],
)
def test_a_slow_group_is_told_its_speed_and_its_room_for_members(members, room):
    rig = after(watched(partitions=8, members=members), 3 * HOUR, speed="0.5x")
    assert re.search(rf"needs 2(\.1)? times its speed to hold .*{room}", advice(rig)["add-capacity"]["message"])
    assert "add-capacity" not in advice(after(rig, 10 * MINUTE, speed="3x"))


def test_a_partition_that_may_wait_its_turn_under_a_slow_member_is_not_skipped():
    rig = after(after(watched(members=1), 2.5 * HOUR, speed="0.3x"), 30 * MINUTE, stuck_partitions=[2, 3])
    steps = advice(rig)
    assert "partitions for 3 more" in steps["add-capacity"]["message"]
    assert "waiting its turn" in steps["unstick-partition"]["message"]
    assert steps["unstick-partition"]["command"] is None


def test_a_stopped_group_whose_commit_a_tool_moved_is_still_to_be_started():
    rig = Rig.reading(keeps(4 * HOUR), partitions=2, interval=5)
    rig.sim.change_group("g", state="stopped")
    rig.sim.advance(3.5 * HOUR)
    offset = rig.sim.partition("t", 1).log.end // 2
    rig.sim.commit("g", "t", offset, partition=1)
    rig.poll().run(MINUTE)
    rig.sim.commit("g", "t", offset + 2, partition=1)
    rig.run(10)
    assert advice(rig).keys() == {"raise-retention", "start-consumers"}


def test_a_longer_life_for_tombstones_is_advised_once():
    config = {"cleanup.policy": "compact", "delete.retention.ms": HOUR * 1000, "segment.ms": 600_000}
    rig = after(watched(config, partitions=1, members=1, producer={"rate": 1, "keys": 5000}), HOUR, state="stopped")
    assert advice(follow(rig, advice(rig)["raise-retention"])).keys() == {"start-consumers"}


def test_an_overtaken_group_is_moved_before_it_starts():
    step = advice(after(watched(), 5 * HOUR, state="stopped"))["start-consumers"]
    assert step["command"].endswith("--topic t:0,1,2,3 --reset-offsets --to-earliest --execute")


def test_a_rewind_that_is_done_is_not_urged_again():
    rig = after(after(watched(partitions=2), 5 * HOUR, state="stopped"), 4 * MINUTE, state="running")
    group = looked_at(rig)
    commands = [each["command"] for each in group["advice"] if each["action"] == "rewind"]
    assert commands == sorted(loss["rewind"] for loss in group["losses"] if loss["rewind"])
    assert len(commands) == 2
    after(rig, 2 * MINUTE, state="stopped")
    for partition, command in enumerate(commands):
        rig.sim.commit("g", "t", int(command.split()[-2]), partition=partition)
    assert advice(rig.poll()).keys() - {"raise-retention"} == {"start-consumers"}


@pytest.mark.parametrize(("partitions", "stalled", "words"), [(3, True, "is stuck"), (1, None, "may be stuck")])
def test_without_serve_a_stall_is_a_doubt_unless_other_partitions_show_it(tmp_path, partitions, stalled, words):
    events = [{"at": "-20m", "do": "change_group", "group": "billing", "stuck_partitions": [0]}]
    path = scenario(tmp_path, topics={"orders": {**ORDERS, "partitions": partitions}}, events=events)
    group = run("group", "billing", "--scenario", path, "--at", "0", "--format", "json").json
    (step,) = group["advice"]
    assert (group["partitions"][0]["stalled"], bool(step["command"])) == (stalled, bool(stalled))
    assert step["message"].startswith(f"Partition 0 {words} at offset")


def test_the_table_has_the_advice_of_the_json_and_names_the_nearest_group():
    source = ("--scenario", "slow-consumer")
    table, steps = run("group", "warehouse", *source), run("group", "warehouse", *source, "--format", "json").json
    assert [each["action"] for each in steps["advice"]] == ["raise-retention", "add-capacity"]
    assert table.code == 0
    assert all(each["message"] in table.out and (each["command"] or "") in table.out for each in steps["advice"])
    unknown = run("group", "Warehose", *source)
    assert (unknown.code, unknown.out) == (2, "")
    assert "did you mean 'warehouse'?" in unknown.err


def test_a_reader_outside_kafka_gets_no_command_that_moves_commits(tmp_path):
    (positions := tmp_path / "positions.json").write_text('{"orders": {"0": 5}}')
    (config := tmp_path / "settings.yaml").write_text(f"readers: [{{name: etl, positions: {positions}}}]")
    group = run("group", "etl", "--scenario", scenario(tmp_path), "--config", config, "--format", "json").json
    assert (group["partitions"][0]["committed_offset"], group["error"]) == (5, None)
    assert [each["action"] for each in group["advice"]] == ["raise-retention", "start-consumers"]
    assert group["advice"][1]["command"] is None


def test_members_that_have_just_left_are_not_called_stuck():
    rig = Rig.reading(keeps(4 * HOUR), interval=5)
    rig.sim.change_group("g", state="stopped")
    rig.sim.advance(5 * HOUR)
    after(after(rig.poll(), 5, state="running"), 5, state="stopped")
    rig.sim.commit("g", "t", rig.sim.partition("t", 0).log.end - 10 * HOUR)
    rig.poll()
    assert rig.state() != "stopped"
    assert "Unless its consumers are just restarting" in advice(rig)["start-consumers"]["message"]
    assert "unstick-partition" not in advice(rig)


def test_no_rewind_leads_back_to_a_record_that_was_skipped_on_advice():
    rig = after(watched(), 20 * MINUTE, stuck_partitions=[3])
    offset = int(advice(rig)["unstick-partition"]["command"].split()[-2])
    after(rig, 4 * MINUTE, state="stopped").sim.commit("g", "t", offset, partition=3)
    group = looked_at(after(rig.poll(), 10 * MINUTE, state="running", stuck_partitions=[]))
    assert [(each["cause"], each["end_offset"] - each["start_offset"]) for each in group["losses"]] == [("skipped", 1)]
    assert group["advice"] == []


def test_expired_commits_are_restored_before_the_consumers_start():
    rig = watched(keeps(DAY), partitions=1, broker_config={"offsets.retention.minutes": 60})
    saving = advice(after(rig, 50 * MINUTE, state="stopped"))
    assert saving.keys() == {"start-consumers"}
    assert saving["start-consumers"]["command"].endswith("--export > commits.csv")
    rig.run(40 * MINUTE)
    assert [each["action"] for each in looked_at(rig)["advice"]] == ["rewind", "start-consumers"]
