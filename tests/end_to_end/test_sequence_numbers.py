"""Each record carries its own offset, so the ledger can be compared with what a real consumer never got."""

import shlex
import time
from contextlib import closing

import pytest
from confluent_kafka import KafkaError

from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually
from tests.end_to_end.watching import DAY, HOUR, member, read, serve, wait_until_seen


class Story:
    def __init__(self, traffic, server, topic):
        self.traffic, self.server, self.topic, self.got = traffic, server, topic, set()

    def write(self, numbers, age=0):
        for number in numbers:
            self.traffic.produce(self.topic, [time.time() - age], value=str(number))

    def consumer(self, **settings):
        return closing(member(self.traffic, self.topic, self.topic, **settings))

    def read(self, consumer, count):
        self.got.update(map(int, read(consumer, count)))

    def never_got(self):
        return sorted(set(range(self.traffic.end(self.topic))) - self.got)

    def ledger(self):
        return sorted(self.server.json("/api/v1/losses")["losses"], key=lambda row: row["start_offset"])


def offsets(row):
    return list(range(row["start_offset"], row["end_offset"]))


@pytest.fixture
def story(kafka, traffic):
    """A consumer read 20 of 90 records and stopped. Then retention took the first 50."""
    topic = traffic.create(unique("numbered"), {"retention.ms": DAY * 1000, "segment.ms": HOUR * 1000})
    with serve(kafka, topic) as server:
        story = Story(traffic, server, topic)
        story.write(range(50), age=5 * HOUR)
        story.write(range(50, 90))
        with story.consumer() as consumer:
            story.read(consumer, 20)
            wait_until_seen(server, topic, topic)
            server.wait_for_polls(2)
        traffic.alter(topic, {"retention.ms": 4 * HOUR * 1000})
        eventually(story.ledger)
        yield story


def test_after_a_reset_to_latest_the_ledger_covers_all_that_was_missed_and_the_rewind_recovers_the_rest(kafka, story):
    with story.consumer(auto_offset_reset="latest", enable_partition_eof=True) as consumer:
        assert consumer.poll(90).error().code() == KafkaError._PARTITION_EOF
        story.write([90])
        story.read(consumer, 1)
    proven, skipped = eventually(lambda: story.ledger()[1:] and story.ledger())
    assert (proven["certainty"], proven["cause"], proven["recoverable"]) == ("proven", "time", False)
    assert (skipped["certainty"], skipped["cause"], skipped["recoverable"]) == ("suspected", "skipped", True)
    assert offsets(proven) + offsets(skipped) == [*story.never_got(), 90]  # offsets cannot show that 90 was read

    said = kafka.tool(main_class("kafka-consumer-groups"), *shlex.split(skipped["rewind"])[1:])
    assert "NEW-OFFSET" in said
    with story.consumer(auto_offset_reset="error") as consumer:
        story.read(consumer, len(offsets(skipped)))
    assert story.never_got() == offsets(proven)
    story.server.wait_for_polls(2)
    assert [offsets(row) for row in story.ledger()] == [offsets(proven), offsets(skipped)]


def test_a_reader_that_resets_to_earliest_and_catches_up_slowly_skips_nothing(story):
    with story.consumer(auto_offset_reset="earliest") as consumer:
        for _ in range(4):
            story.read(consumer, 10)
            story.server.wait_for_polls(2)
    (proven,) = story.ledger()
    assert (offsets(proven), proven["certainty"]) == (story.never_got(), "proven")
    assert story.server.metrics().value("lost_offsets_total") == len(story.never_got()) == 30
