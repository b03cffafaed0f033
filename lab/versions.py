"""`@pytest.mark.kafka_since("4.2")` deselects a test when KAFKA_VERSION lacks the feature."""

from lab.kafka import DEFAULT_VERSION

# For each of Kafka's tools: the version that moved it, and its main class before and since.
TOOLS = {
    "kafka-acls": ("4.0", "kafka.admin.AclCommand", "org.apache.kafka.tools.AclCommand"),
    "kafka-configs": ("4.4", "kafka.admin.ConfigCommand", "org.apache.kafka.tools.ConfigCommand"),
    "kafka-console-consumer": ("3.8", "kafka.tools.ConsoleConsumer", "org.apache.kafka.tools.consumer.ConsoleConsumer"),
    "kafka-console-producer": ("3.9", "kafka.tools.ConsoleProducer", "org.apache.kafka.tools.ConsoleProducer"),
    "kafka-consumer-groups": (
        "3.8",
        "kafka.admin.ConsumerGroupCommand",
        "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand",
    ),
    "kafka-topics": ("3.7", "kafka.admin.TopicCommand", "org.apache.kafka.tools.TopicCommand"),
}


def kafka_at_least(wanted, version=DEFAULT_VERSION):
    return _parts(version) >= _parts(wanted)


def main_class(tool, version=DEFAULT_VERSION):
    moved_in, before, since = TOOLS[tool]
    return since if kafka_at_least(moved_in, version) else before


def pytest_configure(config):
    config.addinivalue_line("markers", "kafka_since(version): needs that Kafka version or a later one")


def pytest_collection_modifyitems(config, items):
    too_new = [item for item in items if not all(kafka_at_least(*m.args) for m in item.iter_markers("kafka_since"))]
    if too_new:
        config.hook.pytest_deselected(items=too_new)
        items[:] = [item for item in items if item not in too_new]


def _parts(version):
    return [int(part) for part in version.split(".")]
