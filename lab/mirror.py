"""A real MirrorMaker 2 source connector, on a Connect worker.

It copies each topic to `source.TOPIC` of the same cluster, which to Connect is no different from another.
"""

import json
import urllib.request

from lab.daemon import Daemon
from lab.java_apps import kafka_jar

CONNECTOR = "to-dr"
_BYTES = "org.apache.kafka.connect.converters.ByteArrayConverter"


class Mirror(Daemon):
    ready_path = f"/connectors/{CONNECTOR}/status"

    def __init__(self, kafka, topics):
        super().__init__("connect", "java")
        worker = {
            "bootstrap.servers": kafka.bootstrap,
            "listeners": self.url,
            "key.converter": _BYTES,
            "value.converter": _BYTES,
            "offset.storage.file.filename": self.dir / "offsets",
            "offset.flush.interval.ms": 200,
            "plugin.discovery": "service_load",
        }
        connector = {
            "name": CONNECTOR,
            "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
            "source.cluster.alias": "source",
            "source.cluster.bootstrap.servers": kafka.bootstrap,
            "target.cluster.bootstrap.servers": kafka.bootstrap,
            "topics": topics,
            "replication.factor": 1,
            "offset-syncs.topic.replication.factor": 1,
            "sync.topic.acls.enabled": "false",
        }
        files = [self._properties(name, values) for name, values in (("worker", worker), ("connector", connector))]
        self.arguments = kafka.java("org.apache.kafka.connect.cli.ConnectStandalone", *files, heap="384m")[1:]
        jars = [kafka_jar(artifact, kafka.version) for artifact in ("connect-mirror", "connect-mirror-client")]
        self.arguments[self.arguments.index("-cp") + 1] += "".join(f":{jar}" for jar in jars)

    def _properties(self, name, values):
        path = self.dir / f"{name}.properties"
        path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))
        return path

    def states(self):
        return [task["state"] for task in json.loads(self.get(self.ready_path))["tasks"]]

    def tell(self, action):
        """`stop`, `pause` or `resume`."""
        request = urllib.request.Request(f"{self.url}/connectors/{CONNECTOR}/{action}", method="PUT")
        urllib.request.urlopen(request, timeout=30).close()
