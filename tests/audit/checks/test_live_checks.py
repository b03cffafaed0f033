import math

import pytest

from kafka_headroom.model.audit.live import ReplicaSpread, StuckTransaction
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.text.units import DAY, HOUR, YEAR
from tests.audit.building import DAY_MS, NOW, auditor, cluster, found, level, live_topic, reader, sample, skipped

COMPACT = "cleanup.policy=compact"
GIB, MIB = 1 << 30, 1 << 20


def audit(*topics, watching=False, options=None, **facts):
    return auditor(**options or {}).live(cluster(*topics, **facts), watching=watching)


def test_a_healthy_topic_has_no_finding():
    assert audit(live_topic(newest_timestamp=NOW, end_advancing=True), live_topic(COMPACT, "users")).findings == []


def test_what_the_broker_has_accepted_is_not_called_invalid():
    vendor = live_topic(f"write.caching=true delete.retention.ms=-1 {COMPACT} remote.storage.enable=true")
    assert audit(vendor).findings == []


def test_a_brokers_default_is_real_and_not_capped():
    (finding,) = found(audit(live_topic(name="_schemas", partitions=1)), "state-topic-unsafe")
    assert (finding.level, finding.location) == ("error", None)
    assert "cleanup.policy=delete is the broker's default" in finding.message


def test_hidden_settings_are_skipped_and_never_assumed():
    result = audit(live_topic(name="_schemas", partitions=1, config=None))
    assert result.findings == []
    assert skipped(result, "state-topic-unsafe") == 1


def test_one_broker_excuses_one_replica():
    assert level(audit(live_topic(replication_factor=1), brokers=1), "single-replica") is None
    assert level(audit(live_topic(replication_factor=1), brokers=2), "single-replica") == "warning"


@pytest.mark.parametrize(("rate", "expected"), [(None, "warning"), (1, None), (50, "warning")])
def test_a_measured_rate_that_fits_excuses_a_small_size_limit(rate, expected):
    topic = live_topic(f"retention.bytes={MIB}", partition_bytes_per_second=rate)
    assert level(audit(topic), "size-undercuts-time") == expected


def test_a_schema_store_that_deletes_is_told_what_it_has_lost():
    topic = live_topic("cleanup.policy=delete", "_schemas", partitions=1, start_offset=40, end_offset=42)
    (finding,) = audit(topic).findings
    assert (finding.check, finding.level, finding.fix) == ("state-topic-unsafe", "error", {"cleanup.policy": "compact"})
    assert "expire after 7d. 40 offsets already gone: export" in finding.message


def test_debeziums_history_must_neither_expire_nor_be_compacted():
    roles = {"roles": {"schema-history": r"shop\.history"}}
    for policy in ("", COMPACT):
        (finding,) = audit(live_topic(policy, "shop.history", start_offset=12, end_offset=15), options=roles).findings
        assert finding.level == "error"
        assert finding.fix == {"cleanup.policy": "delete", "retention.ms": "-1", "retention.bytes": "-1"}
    assert audit(live_topic(f"retention.ms={5 * YEAR * 1000}", "shop.history"), options=roles).findings == []


def test_a_cleaner_that_is_off_or_stalled_is_named_with_its_broker():
    offsets = live_topic(COMPACT, "__consumer_offsets", replica_spread=ReplicaSpread(7, 90 * MIB, 80 * GIB, 1))
    off, stalled = audit(
        offsets, broker_configs={1: {"log.cleaner.enable": "false"}, 2: {"log.cleaner.enable": "true"}}
    ).findings
    assert (off.check, off.level, off.message[:8]) == ("cleaner-disabled", "error", "Broker 1")
    assert (stalled.check, stalled.level) == ("cleaner-stalled", "warning")
    assert "Partition 7 holds 80 GiB on broker 1" in stalled.message


@pytest.mark.parametrize(
    ("policy", "small", "large"), [(COMPACT, MIB, GIB), (COMPACT, GIB, 9 * GIB), ("", MIB, 80 * GIB)]
)
def test_replicas_may_differ(policy, small, large):
    assert audit(live_topic(policy, replica_spread=ReplicaSpread(0, small, large, 1))).findings == []


def test_a_transaction_hangs_once_it_outlasts_the_brokers_timeout():
    def stuck_for(seconds, **facts):
        return audit(live_topic(COMPACT, stuck_transactions=[StuckTransaction(4, 300, 90_000, seconds)]), **facts)

    (finding,) = stuck_for(2 * HOUR).findings
    assert finding.check == "hanging-transaction"
    assert "partition 4" in finding.message
    assert stuck_for(20 * 60).findings == []
    assert skipped(stuck_for(0), "hanging-transaction") == 1
    assert stuck_for(2 * HOUR, broker_configs={1: {"transaction.max.timeout.ms": "7200000"}}).findings == []
    assert skipped(audit(live_topic(stuck_transactions=None)), "hanging-transaction") == 1


def test_a_future_timestamp_blocks_retention():
    (finding,) = audit(live_topic(f"retention.ms={2 * DAY_MS}", newest_timestamp=NOW + 10 * YEAR)).findings
    assert (finding.check, finding.level) == ("future-timestamps", "warning")
    assert "blocked" in finding.message
    assert "deletes the backlog" in finding.message
    assert audit(live_topic(newest_timestamp=NOW + HOUR - 1)).findings == []


@pytest.mark.parametrize(
    ("overrides", "facts", "expected"),
    [
        ("", {"newest_timestamp": NOW / 1000, "end_advancing": True}, "error"),
        ("", {"written_and_expired": True}, "error"),
        ("", {"newest_timestamp": NOW / 1000, "end_advancing": False}, None),
        ("", {"newest_timestamp": NOW / 1000}, None),
        (COMPACT, {"newest_timestamp": NOW / 1000, "end_advancing": True}, None),
        ("retention.ms=60000", {"newest_timestamp": NOW - 200, "end_advancing": True}, None),
    ],
)
def test_ancient_timestamps(overrides, facts, expected):
    assert level(audit(live_topic(overrides, **facts)), "ancient-timestamps") == expected


@pytest.mark.parametrize(
    ("read", "end", "expected"),
    [
        (sample(), 50_000, "info"),
        (sample(9_800), 50_000, None),
        (sample(age=13 * DAY), 50_000, None),
        (sample(), 9_000, None),
    ],
)
def test_nothing_compacted(read, end, expected):
    assert level(audit(live_topic(COMPACT, end_offset=end), sample=read), "nothing-compacted") == expected


def test_without_the_read_right_nothing_compacted_is_skipped():
    assert skipped(audit(live_topic(COMPACT, end_offset=50_000)), "nothing-compacted") == 1


@pytest.mark.parametrize(
    ("consumer", "expected"),
    [
        (reader(Risk.LOST, lost=3000, time=-5), "error"),
        (reader(Risk.CRITICAL, time=HOUR), "warning"),
        (reader(Risk.WARNING, tombstones=HOUR), "warning"),
        (reader(Risk.LOST, lost=1, time=DAY), None),
        (reader(Risk.LOST, lost=3000, left_behind=True, time=-5), None),
        (reader(offsets=6 * DAY), None),
    ],
)
def test_reader_near_loss_is_for_audit_only(consumer, expected):
    topic = live_topic(readers_at_risk=[consumer])
    assert level(audit(topic), "reader-near-loss") == expected
    assert level(audit(topic, watching=True), "reader-near-loss") is None


@pytest.mark.parametrize(
    ("consumer", "expected"),
    [
        (reader(offsets=DAY, time=24 * DAY), "warning"),
        (reader(offsets=2 * DAY, time=24 * DAY), None),
        (reader(offsets=DAY, time=HOUR), None),
        (reader(offsets=HOUR, lag=0), None),
        (reader(offsets=math.nan), None),
    ],
)
def test_offsets_expire_first(consumer, expected):
    assert level(audit(live_topic(readers_at_risk=[consumer])), "offsets-expire-first") == expected


def test_the_latest_value_may_expire_only_in_a_windowed_changelog():
    hourly = "cleanup.policy=compact,delete retention.ms=3600000"
    result = audit(live_topic(hourly, "settings"), live_topic(hourly, "app-window-changelog"))
    assert [finding.topic for finding in found(result, "compacted-state-expires")] == ["settings"]


def test_a_repartition_topic_may_be_purged_but_must_not_expire():
    assert audit(live_topic("retention.ms=-1", "app-x-repartition", start_offset=700, end_offset=720)).findings == []
    (finding,) = audit(
        live_topic(f"retention.ms={DAY_MS}", "app-x-repartition", start_offset=700, end_offset=720)
    ).findings
    assert (finding.check, finding.level, finding.fix["retention.ms"]) == ("state-topic-unsafe", "warning", "-1")
    assert "gone" not in finding.message
