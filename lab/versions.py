"""`@pytest.mark.kafka_since("4.2")` deselects a test when KAFKA_VERSION lacks the feature."""

from lab.kafka import DEFAULT_VERSION


def kafka_at_least(wanted, version=DEFAULT_VERSION):
    return _parts(version) >= _parts(wanted)


def group_tool():
    """The main class of kafka-consumer-groups."""
    return (
        "org.apache.kafka.tools.consumer.group" if kafka_at_least("3.8") else "kafka.admin"
    ) + ".ConsumerGroupCommand"


def pytest_configure(config):
    config.addinivalue_line("markers", "kafka_since(version): needs that Kafka version or a later one")


def pytest_collection_modifyitems(config, items):
    too_new = [item for item in items if not all(kafka_at_least(*m.args) for m in item.iter_markers("kafka_since"))]
    if too_new:
        config.hook.pytest_deselected(items=too_new)
        items[:] = [item for item in items if item not in too_new]


def _parts(version):
    return [int(part) for part in version.split(".")]
