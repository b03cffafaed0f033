from pathlib import Path
from textwrap import dedent

from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.audit.sources.request import Request

SAMPLES = Path(__file__).parent / "samples"


def summary(topic):
    """A topic as the audit's JSON gives it."""

    def count(setting):
        return int(setting.value) if setting and setting.value else None

    return {
        "name": topic.name,
        "partitions": count(topic.partitions),
        "replication_factor": count(topic.replication_factor),
        "configs": None if topic.configs_opaque else values(topic),
    }


def values(topic):
    return {key: setting.value for key, setting in topic.configs.items()}


def names(declared):
    return [topic.name for topic in declared.topics]


def write(files):
    """Into the working folder, which conftest.py makes an empty one."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())


def read(files, mappings=()):
    write(files)
    return read_paths(["."], Request(mappings))


def only_topic(files):
    declared = read(files)
    assert declared.unreadable == []
    (topic,) = declared.topics
    return topic


def strimzi(name="orders", spec="  partitions: 3\n"):
    return f"apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: {name}\nspec:\n{spec}"
