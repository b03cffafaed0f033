"""A shell with Kafka's own tools and the product on its PATH, so that a printed command runs as it was printed."""

import os
import shlex
import subprocess

from lab.product import COMMAND, environment
from lab.versions import group_tool, kafka_at_least


class Terminal:
    def __init__(self, kafka, folder):
        self.folder = folder
        programs = {
            "kafka-headroom": COMMAND,
            "kafka-consumer-groups": kafka.java(group_tool()),
            "kafka-topics": kafka.java(_topic_tool(kafka)),
            "kafka-console-producer": kafka.java(_producer_tool(kafka)),
            "kafka-configs": kafka.java(_config_tool(kafka)),
            "kafka-console-consumer": kafka.java(
                "org.apache.kafka.tools.consumer.ConsoleConsumer"
                if kafka_at_least("3.8")
                else "kafka.tools.ConsoleConsumer"
            ),
        }
        for name, command in programs.items():
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (folder / name).chmod(0o755)

    def type(self, line, **variables):
        """Its output, with that of standard error after it. Fails the test unless it exits 0."""
        env = environment({"PATH": f"{self.folder}:{os.environ['PATH']}", **variables})
        done = subprocess.run(
            ["bash", "-c", line], cwd=self.folder, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr


def _config_tool(kafka):
    return (
        "org.apache.kafka.tools.ConfigCommand" if kafka_at_least("4.4", kafka.version) else "kafka.admin.ConfigCommand"
    )


def _topic_tool(kafka):
    return "org.apache.kafka.tools.TopicCommand" if kafka_at_least("3.7", kafka.version) else "kafka.admin.TopicCommand"


def _producer_tool(kafka):
    return ("org.apache.kafka.tools" if kafka_at_least("3.9", kafka.version) else "kafka.tools") + ".ConsoleProducer"
