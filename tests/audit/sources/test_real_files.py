"""Other people's files, against the answers that are kept with them."""

import json

import pytest

from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.model.audit.definition import SchemaMapping
from tests.audit.sources.helpers import summary

OWN_SCHEMA = SchemaMapping("*.json", topics="*", name="$key", configs="config", partitions="partitions_count")


@pytest.fixture(scope="module")
def cases(shared):
    folder = shared / "topic-files"
    return [(str(folder / case["file"]), case) for case in json.loads((folder / "expected.json").read_text())]


def test_every_file_reads_as_expected(cases):
    assert len(cases) > 40
    for path, case in cases:
        declared = read_paths([path], Request([OWN_SCHEMA] if case.get("needs_mapping") else []))
        assert [summary(topic) for topic in declared.topics] == case["topics"], path
        assert declared.unreadable == [], path
        assert bool(declared.brokers) or "broker_defaults" not in case, path


def test_a_schema_without_a_mapping_is_skipped(cases):
    declared = read_paths([path for path, case in cases if case.get("needs_mapping")])
    assert (declared.topics, declared.files_skipped) == ([], 1)


@pytest.mark.parametrize(
    ("file", "key", "value"),
    [
        ("strimzi-kafka-cr/cloudflow-cluster.yaml", "log.retention.hours", "-1"),
        ("terraform/aiven-service-defaults.tf", "log.retention.bytes", "1000000000"),
        ("server-properties/apache-server.properties", "log.retention.hours", "168"),
    ],
)
def test_broker_defaults(shared, file, key, value):
    (broker,) = read_paths([str(shared / "topic-files" / file)]).brokers
    assert broker.settings[key].value == value


@pytest.mark.parametrize("version", ["4.3.1", "3.9.2"])
def test_the_tools_own_output_gives_the_topics_as_they_were_created(shared, version):
    folder = shared / "topic-files" / "kafka-cli"
    expected = json.loads((folder / "expected.json").read_text())
    created = expected["topics"] | expected["internal_topics"]

    merged = read_paths([str(folder / version)])
    assert len(merged.topics) == len(created)
    for topic in map(summary, merged.topics):
        assert [topic["partitions"], topic["replication_factor"], topic["configs"]] == [
            *created[topic["name"]].values()
        ]
    assert merged.brokers[0].settings["log.cleaner.delete.retention.ms"].value == "43200000"

    for name in ("configs-topics.txt", "configs-topics-all.txt"):
        topics = map(summary, read_paths([str(folder / version / name)]).topics)
        assert {t["name"]: t["configs"] for t in topics} == {name: t["overrides"] for name, t in created.items()}

    for topic in map(summary, read_paths([str(folder / version / "topics-describe.txt")]).topics):
        assert created[topic["name"]]["overrides"].items() <= topic["configs"].items()
