"""Each cause is staged on a real broker, and must give its own reason and no other."""

import time

import pytest
from confluent_kafka import Producer

from lab.product import run
from lab.traffic import unique
from lab.waiting import eventually
from tests.advice.asking import explained, reasons, subject
from tests.advice.staging import RATIO, Log, keys

DELETE = {"cleanup.policy": "delete"}


@pytest.fixture
def log(kafka, traffic):
    return lambda config=None: Log(kafka, traffic, config)


def test_not_compacted(cluster, log):
    assert reasons(cluster, log(DELETE).write(keys(3, 10)).topic) == {"not-compacted": "proven"}


def test_no_retention_limit(cluster, log):
    topic = log(DELETE | {"retention.ms": -1}).write(keys(3)).topic
    assert reasons(cluster, topic) == {"not-compacted": "proven", "no-retention-limit": "proven"}


def test_future_timestamp(cluster, log, traffic):
    topic = log(DELETE).write(keys(3)).topic
    traffic.produce(topic, [time.time() + 1800], keys=["late"])
    assert reasons(cluster, topic) == {"not-compacted": "proven", "future-timestamp": "proven"}


def test_active_segment(cluster, log):
    assert reasons(cluster, log({RATIO: 0.5}).write(keys(3, 10)).topic) == {"active-segment": "proven"}


def test_active_segment_after_a_pass(cluster, log):
    staged = log().write(keys(30, 5)).segment(keys(2)).clean()
    assert reasons(cluster, staged.topic) == {"active-segment": "proven"}


def test_a_lower_segment_ms_has_closed_nothing_yet(cluster, log):
    staged = log({RATIO: 0.5, "segment.ms": 86_400_000}).write(keys(3, 5)).segment(keys(3, 5)).segment(keys(3))
    assert reasons(cluster, staged.alter({"segment.ms": 1000}).topic) == {"active-segment": "proven"}


def test_dirty_ratio_that_cannot_be_reached(cluster, log):
    assert reasons(cluster, log().write(keys(3, 10)).segment(["roll"]).topic) == {"dirty-ratio": "proven"}


def test_dirty_ratio_and_its_fix(cluster, log):
    staged = log().write(keys(200, 2)).segment(keys(40)).clean().alter({RATIO: 0.5}).segment(["roll"])
    (reason,) = explained(cluster, staged.topic).reasons
    assert reason.name == "dirty-ratio"

    staged.alter(reason.fix)
    eventually(lambda: reasons(cluster, staged.topic) == {})


def test_min_compaction_lag(cluster, log):
    staged = log({RATIO: 0.5, "min.compaction.lag.ms": 86_400_000}).write(keys(3, 10)).segment(["roll"])
    assert reasons(cluster, staged.topic) == {"min-compaction-lag": "proven"}


def test_tombstones_retained(cluster, log):
    staged = log().write(keys(5, 2)).write(keys(3), value=None).segment(["roll"]).clean()
    assert reasons(cluster, staged.topic) == {"tombstones-retained": "proven"}


def test_keyless_records(cluster, log):
    staged = log(DELETE | {RATIO: 0.5}).write([None] * 50).alter({"cleanup.policy": "compact"})
    assert reasons(cluster, staged.topic) == {"keyless-records": "proven"}


def test_unique_keys(cluster, log):
    assert reasons(cluster, log().write(keys(1500)).segment(["roll"]).clean().topic) == {"unique-keys": "proven"}


def test_open_transaction(cluster, log, traffic):
    staged = log({RATIO: 0.5})
    producer = Producer({**traffic.settings, "transactional.id": unique("open"), "transaction.timeout.ms": 600_000})
    producer.init_transactions(60)
    producer.begin_transaction()
    producer.produce(staged.topic, b"value", key="held", timestamp=int(staged.time * 1000))
    assert producer.flush(60) == 0
    staged.write(keys(3, 10)).segment(["roll"])
    assert reasons(cluster, staged.topic) == {"open-transaction": "proven"}

    producer.commit_transaction(60)
    eventually(lambda: reasons(cluster, staged.topic) == {})


def test_compressed_records(cluster, log, traffic):
    staged = log({"compression.type": "zstd"}).write(keys(30, 10)).segment(["roll"])
    traffic.commit(unique("reader"), staged.topic, 0)  # the reader for this codec needs the offsets topic to exist
    assert reasons(cluster, staged.topic) == {"dirty-ratio": "proven"}


def test_a_healthy_topic_has_no_reason(cluster, log):
    staged = log().write(keys(100, 5)).segment(keys(100, 5)).segment(["roll"]).clean().alter({RATIO: 0.5})
    assert reasons(cluster, staged.topic) == {}


def test_an_empty_topic_has_no_reason(cluster, log):
    assert reasons(cluster, log({RATIO: 0.5}).topic) == {}


def test_batches_that_hide_segment_boundaries_prove_nothing(cluster, log, traffic):
    topic = log({RATIO: 0.5, "max.message.bytes": 3 << 20}).topic
    producer = Producer({**traffic.settings, "message.max.bytes": 3 << 20})
    for _ in range(2):
        producer.produce(topic, b"x" * (2 << 20), key="large")
        assert producer.flush(60) == 0
    assert reasons(cluster, topic) == {"active-segment": "suspected"}


def test_segments_are_those_on_disk(cluster, log, kafka):
    staged = log({"segment.bytes": 3 << 20}).write(keys(5)).segment(keys(400), value=b"x" * 10_000).segment(["roll"])
    files = sorted((kafka.dir / "data1" / f"{staged.topic}-0").glob("*.log"))
    (row,) = subject(cluster, staged.topic).rows.tolist()

    spans = cluster.segments(row, 0, 406, 64 << 20)

    assert len(files) >= 4
    assert [span.size_bytes for span in spans] == [file.stat().st_size for file in files]
    assert [span.end_offset for span in spans] == [*(int(file.stem) for file in files[1:]), 406]


@pytest.mark.parametrize("form", ["table", "json"])
def test_no_key_or_value_is_shown(kafka, log, form):
    topic = log().write(keys(3, 10), value=b"secret-value").write(keys(1), value=None).topic
    result = run("explain", topic, "-b", kafka.bootstrap, "--format", form, "--log-level", "debug")
    assert result.code == 0
    assert "active-segment" in result.out
    assert "secret" not in result.out + result.err


def test_a_mistyped_topic_gets_the_nearest_name_and_is_not_created(kafka, log, traffic):
    topic = log().topic
    result = run("explain", topic[:-1], "-b", kafka.bootstrap)
    assert (result.code, result.out) == (2, "")
    assert f"did you mean {topic}" in result.err
    assert topic[:-1] not in traffic.admin.list_topics(timeout=30).topics
