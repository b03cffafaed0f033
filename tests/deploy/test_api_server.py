"""The chart on a real API server, under the `restricted` Pod Security level."""

import json

import pytest
import yaml

from lab.waiting import eventually
from tests.deploy.chart import CHART, EVERYTHING, EXAMPLES, MINIMAL, helm
from tests.deploy.kubernetes import ApiServer, Etcd

CASES = {
    "minimal": MINIMAL,
    "everything": EVERYTHING,
    "no-volume": MINIMAL | {"persistence": {"enabled": False}},
    **{path.stem: yaml.safe_load(path.read_text()) for path in EXAMPLES},
}
RELEASE = "the-longest-name-that-helm-allows-for-a-release-is-53"


@pytest.fixture(scope="module")
def api():
    with Etcd() as etcd, ApiServer(etcd) as server:
        for kind in ("ServiceMonitor", "PrometheusRule"):
            define(server, kind)
        yield server


def define(api, kind):
    """A stand-in for the Prometheus Operator's definition, which accepts any spec."""
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    body = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
    api.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", body)
    eventually(lambda: plural in api.call(f"/apis/{group}/v1")[1])


def install(api, namespace, values):
    """Returns the pod that the StatefulSet's controller would make."""
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    api.call("/api/v1/namespaces", {"metadata": {"name": namespace, "labels": labels}})
    done = helm("upgrade", "--install", RELEASE, CHART, "-n", namespace, values=values, kubeconfig=api.kubeconfig)
    assert done.returncode == 0, done.stderr
    assert "unknown field" not in done.stderr

    (stateful_set,) = json.loads(api.call(f"/apis/apps/v1/namespaces/{namespace}/statefulsets")[1])["items"]
    name, pod = stateful_set["metadata"]["name"], stateful_set["spec"]["template"]
    pod["metadata"]["name"] = f"{name}-0"
    pod["metadata"]["labels"]["controller-revision-hash"] = f"{name}-0123456789"
    for claim in stateful_set["spec"].get("volumeClaimTemplates", ()):
        volume = claim["metadata"]["name"]
        pod["spec"]["volumes"].append({"name": volume, "persistentVolumeClaim": {"claimName": f"{volume}-{name}-0"}})
    return pod


@pytest.mark.parametrize("case", CASES)
def test_the_chart_and_its_pod_are_accepted(api, case):
    api.create(f"/api/v1/namespaces/{case}/pods", install(api, case, CASES[case]))


def test_an_upgrade_changes_nothing_immutable(api):
    before = install(api, "upgrade", MINIMAL)
    after = install(api, "upgrade", EVERYTHING | {"persistence": {}})
    assert before != after


def test_the_namespace_does_refuse_a_pod_that_runs_as_root(api):
    pod = install(api, "root", MINIMAL | {"podSecurityContext": {"runAsUser": 0, "runAsNonRoot": False}})
    status, text = api.call("/api/v1/namespaces/root/pods", pod)
    assert status == 403
    assert "violates PodSecurity" in text
