"""The cleaner's alerts and panels, on a real broker with Prometheus's JMX exporter."""

import subprocess
from pathlib import Path

import pytest
import yaml

from lab.home import HOME, ROOT, exclusive
from lab.kafka import QUICK_START, Kafka, free_port
from lab.programs import program
from lab.prometheus import Prometheus
from lab.traffic import Traffic
from lab.waiting import eventually
from rules import generate
from tests.dashboards.grafana import DASHBOARDS, View, is_about_the_cleaner, panels

AGENT_VERSION = "1.0.1"
# Strimzi's standard config names any gauge after its domain, type and name, with a further key as a label.
ANY_GAUGE = r"kafka.(\w+)<type=([^,]+), name=([^,]+)"
GENERIC_NAMING = {
    "lowercaseOutputName": True,
    "includeObjectNames": ["kafka.log:*"],
    "rules": [
        {"pattern": ANY_GAUGE + "><>Value", "name": "kafka_$1_$2_$3", "type": "GAUGE"},
        {
            "pattern": ANY_GAUGE + ", ([^,]+)=([^,]+)><>Value",
            "name": "kafka_$1_$2_$3",
            "type": "GAUGE",
            "labels": {"$4": "$5"},
        },
    ],
}


class BreakableKafka(Kafka):
    def java(self, main, *args, **options):
        return super().java(
            str(Path(__file__).with_name("CleanerKiller.java")) if main == "kafka.Kafka" else main, *args, **options
        )


def agent():
    jar = HOME / f"jmx_prometheus_javaagent-{AGENT_VERSION}.jar"
    with exclusive("jmx-agent"):
        if not jar.exists():
            artifact = f"-Dartifact=io.prometheus.jmx:jmx_prometheus_javaagent:{AGENT_VERSION}"
            command = [program("mvn"), "-q", "-B", "dependency:copy", artifact, f"-DoutputDirectory={HOME}"]
            subprocess.run(command, cwd=HOME, check=True)
    return jar


def hasty_rules():
    text = generate.files(cleanerStalledSeconds=5)[ROOT / "rules/kafka-log-cleaner.yml"]
    (group,) = yaml.safe_load(text)["groups"]
    return [group | {"rules": [rule | {"for": "0s", "keep_firing_for": "0s"} for rule in group["rules"]]}]


def firing(prometheus):
    return {labels["alertname"] for labels, _ in prometheus.query('ALERTS{alertstate="firing"}')}


def corrupt_a_closed_segment(kafka):
    traffic = Traffic(kafka.bootstrap)
    # Nothing is dirtier than 1, so the cleaner waits until the damage is done.
    topic = traffic.create("users", {"cleanup.policy": "compact", "segment.ms": 1000, "min.cleanable.dirty.ratio": 1})
    for timestamp in (1_000_000, 2_000_000, 3_000_000):
        traffic.produce(topic, [timestamp], keys=[b"key"], value=b"precious")
    with min((kafka.dir / "data1" / f"{topic}-0").glob("*.log")).open("r+b") as segment:
        # The cleaner checks no checksum, so the damage must be to a length.
        segment.seek(segment.read().index(b"precious") - 1)
        segment.write(b"\x7e")
    traffic.alter(topic, {"min.cleanable.dirty.ratio": 0.01})


@pytest.mark.parametrize("naming", ["shipped", "generic"])
def test_real_failures_fire_the_alerts_and_fill_the_panels(naming, tmp_path):
    config, trigger, address = ROOT / "deploy/jmx-exporter.yml", tmp_path / "kill", f"127.0.0.1:{free_port()}"
    if naming == "generic":
        config = tmp_path / "generic.yml"
        config.write_text(yaml.safe_dump(GENERIC_NAMING))
    jvm_args = [*QUICK_START, f"-javaagent:{agent()}={address}:{config}", f"-Dtrigger={trigger}"]
    with BreakableKafka(jvm_args=jvm_args) as kafka, Prometheus({"kafka": [address]}, hasty_rules()) as prometheus:
        view = View(prometheus, DASHBOARDS["topics"])
        for panel in filter(is_about_the_cleaner, panels(view.dashboard)):
            assert len(eventually(lambda panel=panel: view.run(panel["targets"][0]))) == 1, panel["title"]
        eventually(lambda: not firing(prometheus))

        corrupt_a_closed_segment(kafka)
        eventually(lambda: firing(prometheus) == {"KafkaPartitionsUncleanable"})

        trigger.touch()
        everything = {"KafkaPartitionsUncleanable", "KafkaLogCleanerDead", "KafkaLogCleanerStalled"}
        eventually(lambda: firing(prometheus) == everything)
        for alert in prometheus.api("alerts")["alerts"]:
            assert alert["annotations"]["description"].endswith(f": {address}")
