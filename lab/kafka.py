"""Real Kafka brokers on loopback.

    with Kafka(brokers=1) as kafka:
        print(kafka.bootstrap)

Jars come from Maven and are cached; see lab/home.py.
"""

from __future__ import annotations

import base64
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient

from lab.home import HOME, exclusive

DEFAULT_VERSION = os.environ.get("KAFKA_VERSION", "4.3.1")

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><modelVersion>4.0.0</modelVersion>
<groupId>lab</groupId><artifactId>lab</artifactId><version>1</version><dependencies>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{v}</version></dependency>
<dependency><groupId>org.apache.kafka</groupId><artifactId>kafka-tools</artifactId><version>{v}</version></dependency>
<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
</dependencies></project>"""

FAST = {
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "share.coordinator.state.topic.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.initial.task.delay.ms": 0,
    "log.retention.check.interval.ms": 200,
    "log.cleaner.backoff.ms": 200,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.segment.delete.delay.ms": 1000,
    "log.index.size.max.bytes": 1 << 16,
}
# Short-lived JVMs spend most of their CPU in the optimising compiler. Benchmarks leave it on.
QUICK_START = ("-XX:TieredStopAtLevel=1",)
REPLICATED = ("offsets.topic", "transaction.state.log", "share.coordinator.state.topic")


def jars(version: str = DEFAULT_VERSION) -> Path:
    folder = HOME / f"kafka-{version}"
    with exclusive(folder.name):
        if not (folder / "complete").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "pom.xml").write_text(POM.format(v=version))
            goal = ["dependency:copy-dependencies", "-DoutputDirectory=."]
            subprocess.run(["mvn", "-q", "-B", *goal], cwd=folder, check=True)
            (folder / "complete").touch()
    return folder


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Kafka:
    """Node 1 is the only controller, so any other broker can be stopped freely.

    `secure` adds a second listener with that protocol; its address is `secure_bootstrap`.
    """

    def __init__(
        self,
        brokers=1,
        version=DEFAULT_VERSION,
        settings=None,
        heap="512m",
        secure=None,
        format_args=(),
        classpath=(),
        jvm_args=QUICK_START,
    ):
        self.version, self.jvm_args = version, list(jvm_args)
        self.classpath = ":".join([f"{jars(version)}/*", *map(str, classpath)])
        self.dir = Path(tempfile.mkdtemp(prefix="kafka-"))
        self.ports = {node: free_port() for node in range(1, brokers + 1)}
        self.secure_ports = {node: free_port() for node in self.ports} if secure else {}
        self.bootstrap = f"127.0.0.1:{self.ports[1]}"
        self.secure_bootstrap = f"127.0.0.1:{self.secure_ports[1]}" if secure else None
        self.heap, self.format_args = heap, list(format_args)
        self.processes: dict[int, subprocess.Popen] = {}
        controller = free_port()
        for node, port in self.ports.items():
            advertised = [f"PLAINTEXT://127.0.0.1:{port}"]
            if secure:
                advertised.append(f"{secure}://127.0.0.1:{self.secure_ports[node]}")
            own = [f"CONTROLLER://127.0.0.1:{controller}"] if node == 1 else []
            values = {
                "process.roles": "broker,controller" if node == 1 else "broker",
                "node.id": node,
                "controller.quorum.voters": f"1@127.0.0.1:{controller}",
                "controller.listener.names": "CONTROLLER",
                "listener.security.protocol.map": ",".join(
                    ["CONTROLLER:PLAINTEXT", "PLAINTEXT:PLAINTEXT"] + ([f"{secure}:{secure}"] if secure else [])
                ),
                "listeners": ",".join(advertised + own),
                "advertised.listeners": ",".join(advertised),
                "log.dirs": self.dir / f"data{node}",
                **{f"{name}.replication.factor": min(brokers, 3) for name in REPLICATED},
                **FAST,
                **(settings or {}),
            }
            self._properties(node).write_text("".join(f"{k}={v}\n" for k, v in values.items()))

    def _properties(self, node: int) -> Path:
        return self.dir / f"node{node}.properties"

    def java(self, main: str, *args: str, heap: str = "256m", jvm_args=QUICK_START) -> list[str]:
        archive = _class_archive(self.version)
        return [
            "java",
            f"-Xmx{heap}",
            "-XX:+UseSerialGC",
            *jvm_args,
            *([f"-XX:SharedArchiveFile={archive}", "-Xlog:disable"] if archive.exists() else []),
            "-cp",
            self.classpath,
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            main,
            *map(str, args),
        ]

    def tool(self, main: str, *args: str) -> str:
        """Run one of Kafka's own command-line tools, such as kafka.admin.ConfigCommand."""
        done = subprocess.run(self.java(main, *args), capture_output=True, text=True, timeout=120)
        return done.stdout + done.stderr

    def launch(self, node: int) -> None:
        with (self.dir / f"node{node}.log").open("a") as log:
            command = self.java("kafka.Kafka", self._properties(node), heap=self.heap, jvm_args=self.jvm_args)
            self.processes[node] = subprocess.Popen(command, stdout=log, stderr=log)

    def wait(self, seconds: float = 120) -> None:
        admin = AdminClient({"bootstrap.servers": self.bootstrap, "log_level": 0})
        deadline = time.time() + seconds
        while time.time() < deadline:
            try:
                if len(admin.list_topics(timeout=1).brokers) >= len(self.processes):
                    return
            except KafkaException:
                if any(process.poll() is not None for process in self.processes.values()):
                    break
            time.sleep(0.2)
        raise RuntimeError("Kafka did not start:\n" + (self.dir / "node1.log").read_text()[-3000:])

    def stop(self, node: int, how: int = signal.SIGKILL) -> None:
        process = self.processes.pop(node)
        process.send_signal(how)
        process.wait()

    def __enter__(self) -> Kafka:
        cluster_id = "a" + base64.urlsafe_b64encode(uuid.uuid4().bytes).decode()[1:22]
        try:
            for node in self.ports:
                arguments = ["format", "-t", cluster_id, "-c", self._properties(node), *self.format_args]
                subprocess.run(self.java("kafka.tools.StorageTool", *arguments), check=True, capture_output=True)
                self.launch(node)
            self.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for node in list(self.processes):
            self.stop(node)
        shutil.rmtree(self.dir, ignore_errors=True)


def _class_archive(version: str) -> Path:
    return HOME / f"kafka-{version}.jsa"


def archive_classes(version: str) -> None:
    """Records the classes that a broker loads, which halves the CPU of each later start on the same Java."""
    archive = _class_archive(version)
    with exclusive(archive.name):
        archive.unlink(missing_ok=True)  # it may be from another Java
        part = archive.with_suffix(".part")
        with Kafka(version=version, jvm_args=(*QUICK_START, f"-XX:ArchiveClassesAtExit={part}")) as kafka:
            kafka.stop(1, signal.SIGTERM)
        if part.exists():  # a Java without class data sharing writes none
            part.rename(archive)


if __name__ == "__main__":
    archive_classes(DEFAULT_VERSION)
