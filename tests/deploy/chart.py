"""Runs Helm on the chart."""

import os
import subprocess
import tempfile
from pathlib import Path

import yaml

from lab.home import ROOT
from lab.programs import program

CHART = ROOT / "helm"
EXAMPLES = sorted((CHART / "examples").glob("*.yaml"))
MINIMAL = {"kafka": {"bootstrap": "kafka:9092"}}
EVERYTHING = {
    "kafka": {"bootstrap": "kafka:9092", "existingSecret": "client", "properties": {"client.id": "headroom"}},
    "clusterName": "not a label value",
    "replicas": 2,
    "web": {"existingSecret": "web", "https": True},
    "persistence": {"storageClass": "fast"},
    "serviceMonitor": {"enabled": True, "labels": {"release": "monitoring"}},
    "prometheusRule": {"enabled": True, "labels": {"release": "monitoring"}},
    "dashboards": {"enabled": True, "labels": {"grafana_dashboard": 1}, "annotations": {"folder": "Kafka"}},
    "networkPolicy": {"enabled": True},
    "serviceAccount": {"annotations": {"role": "reader"}},
    "podLabels": {"tier": 1},
    "podAnnotations": {"scrape": True},
    "imagePullSecrets": [{"name": "registry"}],
    "nodeSelector": {"kubernetes.io/os": "linux"},
    "tolerations": [{"operator": "Exists"}],
}


def helm(*arguments, values=None, kubeconfig=os.devnull):
    """It sees none of the clusters, plugins or settings of whoever runs the tests."""
    with tempfile.TemporaryDirectory() as home:
        path = Path(home, "values.yaml")
        path.write_text(yaml.safe_dump(values or {}))
        command = [program("helm"), *map(str, arguments), "--values", path]
        environment = {"HOME": home, "KUBECONFIG": str(kubeconfig)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)


def render(values):
    done = helm("template", "test", CHART, values=values)
    assert done.returncode == 0, done.stderr
    return list(filter(None, yaml.safe_load_all(done.stdout)))


def one(objects, kind):
    (found,) = (each for each in objects if each["kind"] == kind)
    return found
