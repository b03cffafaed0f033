"""What the Cluster protocol promises, on a real broker and on the simulator."""

import re
import time

import numpy as np
import pytest

from kafka_headroom.errors import ClusterError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import Group, GroupKind, Membership
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP, Batch
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import Source
from kafka_headroom.model.names import NameFilter

T0 = (int(time.time()) - 3600) * 1000
NO_ROWS = np.empty(0, np.int64)


def seconds(*offsets):
    return [(T0 + 1000 * second, "key", "value") for second in offsets]


def pairs(reply):
    assert not reply.fault.any()
    return list(zip(reply.offset.tolist(), reply.timestamp_ms.tolist(), strict=True))


def entries(commits):
    return list(zip(commits.group.tolist(), commits.row.tolist(), commits.offset.tolist(), strict=True))


def listed(cluster, group):
    return next((found for found in cluster.groups().groups if found.name == group), None)


def test_topics_are_sorted_and_each_partition_is_a_row(stage, cluster, name, look):
    for suffix, partitions in (("-b", 1), ("-a", 3), ("-Z", 2)):
        stage.create(name + suffix, partitions=partitions)
    topology = look()
    (broker,) = topology.brokers
    assert list(topology.topics) == [f"{name}-Z", f"{name}-a", f"{name}-b"]
    assert topology.first_row.tolist() == [0, 2, 5, 6]
    assert topology.leader.tolist() == [broker] * 6
    assert topology.replicas.tolist() == topology.in_sync.tolist() == [1] * 6
    assert topology.leader_is_preferred.all()
    assert len({topic_id for topic_id in topology.topic_ids if re.fullmatch(r"[\w-]{22}", topic_id)}) == 3
    assert topology.cluster_id
    assert cluster.now() == pytest.approx(time.time(), abs=300)


def test_filters_match_whole_names(stage, cluster, name):
    for suffix in ("", "-kept", "-tmp"):
        stage.create(name + suffix)
    assert list(cluster.topology(NameFilter(re.compile(name))).topics) == [name]
    assert list(cluster.topology(NameFilter(re.compile(f"{name}-.*"), re.compile(".*-tmp"))).topics) == [f"{name}-kept"]


def test_the_topology_is_one_object_until_it_changes(stage, name, look):
    stage.create(name)
    before = look()
    stage.write(name, seconds(0))
    stage.create(f"other-{name}")
    assert look() is before
    stage.grow(name, 3)
    assert look().row_count == 3
    assert before.row_count == 1


def test_a_recreated_topic_has_a_new_id_and_nothing_of_the_old(stage, cluster, name, look):
    stage.create(name, {"retention.ms": 99_999_999})
    stage.write(name, seconds(0, 1))
    stage.commit(name, name, 1)
    old = look()
    assert cluster.configs([name])[name].overrides
    stage.delete(name)
    stage.create(name)
    new = look()
    assert new.topic_ids != old.topic_ids
    assert pairs(cluster.offsets(new.all_rows, LATEST)) == [(0, -1)]
    assert cluster.configs([name])[name].overrides == {}
    stage.settle(lambda: entries(cluster.commits([name])) == [])


def test_a_topic_deleted_during_a_poll_is_unavailable_and_stays_deleted(stage, cluster, name, look):
    kept, deleted = stage.create(f"{name}-kept"), stage.create(f"{name}-tmp")
    rows = look().all_rows
    stage.delete(deleted)
    stage.settle(lambda: cluster.offsets(rows, LATEST).fault.tolist() == [Fault.NONE, Fault.UNAVAILABLE])
    assert cluster.offsets(rows, LATEST).offset.tolist() == [0, -1]
    assert cluster.configs([deleted]) == {deleted: Fault.UNAVAILABLE}
    assert cluster.sizes().fault.tolist() == [Fault.NONE, Fault.UNAVAILABLE]
    assert cluster.batches(rows[1:], np.array([0])).tolist() == [Batch.UNKNOWN]
    assert cluster.first_records(rows[1:], np.array([0])).fault.tolist() == [Fault.UNAVAILABLE]
    stage.create(f"{name}-later")  # whatever those requests set off has happened by now
    assert list(look().topics) == [kept, f"{name}-later"]


def test_an_empty_question_has_an_empty_answer(cluster, look):
    assert look().row_count == 0
    assert pairs(cluster.offsets(NO_ROWS, LATEST)) == pairs(cluster.first_records(NO_ROWS, NO_ROWS)) == []
    assert entries(cluster.commits([])) == cluster.batches(NO_ROWS, NO_ROWS).tolist() == []
    assert cluster.configs([]) == cluster.memberships([]) == {}
    assert cluster.sizes().leader.tolist() == []


def test_configs_give_values_sources_and_what_an_override_hides(stage, cluster, name, look):
    plain, tuned = stage.create(f"{name}-plain"), stage.create(name, {"cleanup.policy": "compact"})
    look()
    configs = cluster.configs([plain, tuned])
    assert configs[plain].overrides == {}
    assert configs[plain].limits.retention_seconds == 7 * 86400
    assert configs[plain].sources.get("retention.ms", Source.DEFAULT) is Source.DEFAULT
    assert {"segment.ms", "segment.bytes", "min.cleanable.dirty.ratio"} <= configs[plain].values.keys()
    assert configs[tuned].overrides == {"cleanup.policy": "compact"}
    assert configs[tuned].inherited == {"cleanup.policy": "delete"}
    stage.alter(plain, {"retention.ms": 86_400_000})
    assert cluster.configs([plain])[plain].limits.retention_seconds == 86400
    assert configs[plain].overrides == {}


def test_each_broker_shows_its_settings(cluster, look):
    (broker,) = look().brokers
    assert cluster.broker_configs()[broker]["offsets.retention.minutes"] == "10080"


def test_starts_and_ends_follow_writes_and_deletions(stage, cluster, name, look):
    stage.create(name, partitions=3)
    stage.write(name, seconds(*range(10)), partition=0)
    stage.write(name, seconds(*range(4)), partition=2)
    stage.delete_records(name, 6)
    rows = look().all_rows
    assert pairs(cluster.offsets(rows, EARLIEST)) == [(6, -1), (0, -1), (0, -1)]
    assert pairs(cluster.offsets(rows, LATEST)) == [(10, -1), (0, -1), (4, -1)]
    assert pairs(cluster.offsets(rows[2:], LATEST)) == [(4, -1)]


def test_a_time_finds_the_first_record_that_is_not_older(stage, cluster, name, look):
    stage.create(name, partitions=3)
    for partition in (0, 1):
        stage.write(name, seconds(0, 30, 10, 50, 20), partition)
    rows = look().all_rows
    assert pairs(cluster.offsets(rows, 0)) == [(0, T0), (0, T0), (-1, -1)]
    assert pairs(cluster.offsets(rows, T0 + 10_000))[0] == (1, T0 + 30_000)
    assert pairs(cluster.offsets(rows, MAX_TIMESTAMP)) == [(3, T0 + 50_000), (3, T0 + 50_000), (-1, -1)]
    each_its_own = np.array([T0 + 50_001, T0 + 30_001, LATEST])
    assert pairs(cluster.offsets(rows, each_its_own)) == [(-1, -1), (3, T0 + 50_000), (0, -1)]


def test_a_partition_can_be_asked_about_many_times_at_once(stage, cluster, name, look):
    stage.create(name, partitions=2)
    stage.write(name, seconds(*range(50)))
    stage.write(name, seconds(7), partition=1)
    look()
    before = cluster.requests_sent().get("ListOffsets", 0)
    reply = cluster.offsets(np.array([0] * 50 + [1]), T0 + 1000 * np.arange(50, -1, -1))
    assert reply.offset.tolist() == [-1, *range(49, 0, -1), 0]
    assert cluster.requests_sent()["ListOffsets"] - before == 50


def test_a_logs_end_comes_with_its_leader_epoch_which_ends_there(stage, cluster, name, look):
    stage.create(name, partitions=2)
    stage.write(name, seconds(0, 1, 2))
    stage.commit(name, name, 2)
    rows = look().all_rows
    assert cluster.offsets(rows, LATEST).epoch.tolist() == [0, 0]
    assert pairs(cluster.epoch_ends(rows, np.array([0, 5]))) == [(3, -1), (-1, -1)]
    assert cluster.commits([name]).epoch.tolist() == [-1]


def test_aborted_records_and_markers_are_not_readable(stage, cluster, name, look):
    stage.create(name)
    rows = look().all_rows

    def readable(offset):
        reached, batch = cluster.first_readable(rows, np.array([offset]))
        return reached[0], batch[0]

    with stage.transaction(name, seconds(0, 1)):
        pass
    with stage.transaction(name, [(T0, "key", "x" * 30_000)] * 3, "abort"):
        stage.settle(lambda: readable(2) == (3, Batch.RECORDS))
    stage.settle(lambda: readable(2) == (7, Batch.UNKNOWN))
    stage.write(name, seconds(9))
    assert [readable(offset) for offset in (1, 2, 4)] == [(1, Batch.READABLE), *[(7, Batch.READABLE)] * 2]


def test_a_deleted_topic_is_known_not_to_exist(stage, cluster, name, look):
    stage.delete(stage.create(f"{name}-tmp"))
    stage.create(name)
    look()
    assert cluster.missing_topics([name, f"{name}-tmp"]) == {name: Fault.UNAVAILABLE, f"{name}-tmp": Fault.NONE}
    assert list(look().topics) == [name]


def test_an_open_transaction_holds_the_stable_end_and_leaves_a_marker(stage, cluster, name, look):
    stage.create(name)
    stage.write(name, seconds(0))
    rows = look().all_rows
    with stage.transaction(name, seconds(1, 2)):
        assert pairs(cluster.offsets(rows, LATEST)) == [(3, -1)]
        assert pairs(cluster.offsets(rows, LATEST, stable=True)) == [(1, -1)]
    stage.settle(lambda: pairs(cluster.offsets(rows, LATEST, stable=True)) == [(4, -1)])
    kinds = [cluster.batches(rows, np.array([offset]))[0] for offset in range(4)]
    assert kinds == [Batch.RECORDS, Batch.RECORDS, Batch.RECORDS, Batch.MARKER]
    assert pairs(cluster.first_records(rows, np.array([3]))) == [(-1, -1)]
    stage.write(name, seconds(9))
    assert pairs(cluster.first_records(rows, np.array([3]))) == [(4, T0 + 9000)]


def test_commits_are_sorted_and_kept_however_stale(stage, cluster, name, look):
    first, second, hidden = stage.create(f"{name}-a", partitions=2), stage.create(f"{name}-b"), f"other-{name}"
    stage.create(hidden)
    stage.write(first, seconds(*range(9)))
    stage.delete_records(first, 5)
    odd = f'{name} <b>"ü\n😀'
    stage.commit(name, second, 70)
    stage.commit(name, hidden, 0)
    stage.commit(name, first, {1: 0, 0: 2})
    stage.commit(odd, first, 7)
    look()
    names = [group.name for group in cluster.groups().groups]
    assert names == sorted(set(names))
    assert listed(cluster, odd) == Group(odd, GroupKind.STANDALONE, has_members=False)
    commits = cluster.commits([odd, f"{name}-never", name])
    assert entries(commits) == [(0, 0, 7), (2, 0, 2), (2, 1, 0), (2, 2, 70)]
    assert commits.group_fault.tolist() == [Fault.NONE] * 3


def test_commits_need_no_listing(stage, cluster, name, look):
    stage.create(name)
    stage.commit(name, name, 5)
    look()
    assert entries(cluster.commits([name])) == [(0, 0, 5)]


def test_members_come_and_go_and_hold_only_what_they_read(stage, cluster, name, look):
    read, left = stage.create(f"{name}-v2", partitions=2), stage.create(f"{name}-v1")
    stage.commit(name, left, 0)
    stage.commit(name, read, {0: 0, 1: 0})
    look()
    with stage.members(name, read, 2):
        stage.settle(lambda: cluster.memberships([name, f"{name}-never"]) == {name: Membership(2, {read: {0, 1}})})
        assert listed(cluster, name) == Group(name, GroupKind.CLASSIC, has_members=True)
    stage.settle(lambda: listed(cluster, name) == Group(name, GroupKind.CLASSIC, has_members=False))
    assert cluster.memberships([name]) == {name: Membership(0, {})}
    assert len(cluster.commits([name]).row) == 3


def test_sizes_count_each_partitions_bytes(stage, cluster, name, look):
    stage.create(name, partitions=2)
    stage.write(name, [(T0, "key", "x" * 1000)] * 20, partition=1)
    (broker,) = look().brokers
    sizes = cluster.sizes()
    assert sizes.leader[0] == 0
    assert 20_000 < sizes.leader[1] < 22_000
    assert sizes.leader.tolist() == sizes.smallest_in_sync.tolist() == sizes.largest_in_sync.tolist()
    assert sizes.largest_broker.tolist() == [broker, broker]
    assert not sizes.fault.any()


def test_sizes_tell_each_directorys_replicas_and_the_room_on_its_volume(stage, cluster, name, look):
    stage.create(name, partitions=2)
    stage.create(f"unwatched-{name}")
    stage.write(f"unwatched-{name}", [(T0, "key", "x" * 1000)] * 20)
    (broker,) = look().brokers
    (log_dir,) = cluster.sizes().log_dirs
    assert (log_dir.broker, sorted(log_dir.rows), log_dir.path[0]) == (broker, [0, 1], "/")
    assert 20_000 < log_dir.log_bytes <= log_dir.total_bytes - log_dir.usable_bytes < log_dir.total_bytes


def test_the_first_record_has_its_own_time_and_skips_a_compaction_gap(stage, cluster, name, look):
    stage.create(name, {"cleanup.policy": "compact", "segment.ms": 60_000, "min.cleanable.dirty.ratio": 1})
    stage.write(name, [(T0 + 1000 * at, key, "value") for at, key in ((5, "a"), (1, "b"), (9, "a"), (3, "a"))])
    stage.write(name, [(T0 + 100_000, "roll", "value")])
    rows = look().all_rows

    def first_at(offset):
        return pairs(cluster.first_records(rows, np.array([offset])))[0]

    assert [first_at(offset) for offset in range(3)] == [(0, T0 + 5000), (1, T0 + 1000), (2, T0 + 9000)]
    stage.alter(name, {"min.cleanable.dirty.ratio": 0.0})
    stage.settle(lambda: first_at(0) == (1, T0 + 1000))
    assert [first_at(offset) for offset in (2, 3, 4)] == [(3, T0 + 3000), (3, T0 + 3000), (4, T0 + 100_000)]
    assert pairs(cluster.offsets(rows, EARLIEST)) == [(0, -1)]


def test_a_sample_counts_keys_and_tombstones(stage, cluster, name, look):
    stage.create(name)
    contents = [("a", "1"), (None, "2"), ("a", None), ("b", "3"), ("c", "4")]
    stage.write(name, [(T0 + index, key, value) for index, (key, value) in enumerate(contents)])
    look()
    assert cluster.sample(0, 0, 5, 4) == RecordSample(0, 4, 4, 1, 2, 1, T0 + 2, T0, T0 + 3)


def test_requests_are_counted_by_api_and_not_by_partition_or_group(stage, cluster, name, look):
    stage.create(name, partitions=5)
    groups = [f"{name}-{index}" for index in range(3)]
    for group in groups:
        stage.commit(group, name, 0)
    rows = look().all_rows
    cluster.groups()
    before = cluster.requests_sent()
    look()
    cluster.offsets(rows, EARLIEST)
    cluster.groups()
    cluster.commits(groups)
    cluster.offsets(rows, LATEST)
    cluster.sizes()
    sent = {api: count - before.get(api, 0) for api, count in cluster.requests_sent().items()}
    assert sent == {"Metadata": 1, "ListOffsets": 2, "ListGroups": 1, "OffsetFetch": 1, "DescribeLogDirs": 1}


def test_a_closed_cluster_answers_nothing(stage, cluster, name, look):
    stage.create(name)
    rows = look().all_rows
    cluster.close()
    assert cluster.offsets(rows, LATEST).fault.tolist() == [Fault.UNAVAILABLE]
    assert cluster.commits([name]).group_fault.tolist() == [Fault.UNAVAILABLE]
    with pytest.raises(ClusterError):
        look()
