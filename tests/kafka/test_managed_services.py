"""The limits of hosted Kafka, with the simulator standing in for the services."""

import pytest

from kafka_headroom.text.units import HOUR
from lab.product import run

SCENARIO = """
version: 1
history: 1h
duration: 30h
at: 20h
topics:
  orders:
    config: {retention.ms: 86400000, retention.bytes: 268435456000}
    producer: {rate: 1}
groups:
  billing: {topics: [orders]}
events:
  - {at: 0s, do: change_group, group: billing, state: stopped}
  - {at: 0s, do: set_faults, FAULTS}
"""


@pytest.fixture
def service(tmp_path):
    def look(faults, *more):
        """The one consumer of `status`, and `doctor`'s exit code and steps that are not ok."""
        path = tmp_path / "service.yaml"
        path.write_text(SCENARIO.replace("FAULTS", faults))
        status, doctor = (run(name, "--scenario", path, "--format", "json", *more) for name in ("status", "doctor"))
        steps = {step["step"]: step["outcome"] for step in doctor.json["steps"] if step["outcome"] != "ok"}
        return status.json["consumers"][0], doctor.code, steps

    return look


def test_no_sizes_no_broker_settings_and_no_newest_timestamp(service):
    consumer, code, steps = service("unsupported_apis: [DescribeLogDirs, MaxTimestamp], hidden_broker_configs: true")
    assert consumer["headroom_seconds"] == pytest.approx(4 * HOUR, rel=0.06)
    assert consumer["causes"]["size"]["headroom_seconds"] is None
    assert (code, steps) == (0, {"cluster-describe": "warning", "cluster-describe-configs": "warning"})


def test_hidden_topic_settings_are_unknown_until_assumed(service, tmp_path):
    consumer, code, steps = service("unsupported_apis: [DescribeConfigs]")
    assert (consumer["risk"], code, steps["topic-describe-configs"]) == ("unknown", 1, "missing")
    settings = tmp_path / "settings.yaml"
    settings.write_text("assume:\n  topics:\n    .*: {retention.ms: 86400000}\n")
    consumer, code, steps = service("unsupported_apis: [DescribeConfigs]", "--config", settings)
    assert consumer["headroom_seconds"] == pytest.approx(4 * HOUR, rel=0.06)
    assert (code, steps["topic-describe-configs"]) == (0, "warning")
