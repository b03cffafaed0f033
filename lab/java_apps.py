"""Real Java clients, for the kinds of group that no Python client forms.

    with word_count(kafka, "app", "words", "counts", processing_guarantee="exactly_once_v2") as app:
        ...  # it reads `words` and `app-words-repartition`, and writes `app-counts-changelog` and `counts`

Keyword arguments are the client's own settings, with underscores for dots.
"""

import subprocess
import tempfile
from pathlib import Path

from lab.home import HOME, exclusive

SOURCES = Path(__file__).parent / "java"


def kafka_jar(artifact, version, classifier=None):
    """One more of Kafka's jars, without its dependencies."""
    jar = HOME / "extra" / f"{'-'.join(filter(None, [artifact, version, classifier]))}.jar"
    with exclusive(jar.name):
        if not jar.exists():
            coordinates = ":".join(filter(None, ["org.apache.kafka", artifact, version, "jar", classifier]))
            goal = ["dependency:copy", f"-Dartifact={coordinates}", f"-DoutputDirectory={jar.parent}"]
            subprocess.run(["mvn", "-q", "-B", *goal], cwd=HOME, check=True)
    return jar


class JavaApp:
    """Runs until its standard input ends, so it cannot outlive the tests."""

    def __init__(self, kafka, source, arguments, settings, jars=()):
        settings = {"bootstrap.servers": kafka.bootstrap, **settings}
        pairs = [f"{key.replace('_', '.')}={value}" for key, value in settings.items()]
        self._command = kafka.java(SOURCES / source, *arguments, *pairs)
        self._command[self._command.index("-cp") + 1] += "".join(f":{jar}" for jar in jars)
        self._log = kafka.dir / f"{source}.log"

    def __enter__(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(self._command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        return self

    def stop(self):
        """Commit and leave the group."""
        self.process.stdin.close()
        self.process.wait(60)

    def __exit__(self, error_type, *_):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        if error_type:
            print(self._log.read_text()[-4000:])


def word_count(kafka, application_id, source, sink, **settings):
    """A Kafka Streams application. `group_protocol="streams"` needs Kafka 4.2."""
    defaults = {
        "application_id": application_id,
        "state_dir": tempfile.mkdtemp(dir=kafka.dir),
        "commit_interval_ms": 100,
        "repartition_purge_interval_ms": 500,
    }
    jars = [kafka_jar("kafka-streams", kafka.version)]
    return JavaApp(kafka, "WordCount.java", [source, sink], defaults | settings, jars)


def share_reader(kafka, group, topic, **settings):
    """Needs Kafka 4.2. A new share group starts at the end of the log."""
    return JavaApp(kafka, "ShareReader.java", [topic], {"group_id": group} | settings)
