import json

import pytest
import yaml

from kafka_headroom import __version__
from kafka_headroom.config.model import Settings
from kafka_headroom.kafka.auth import load_security
from kafka_headroom.model.forecast import thresholds
from lab.certificates import Identity
from lab.product import Server
from lab.prometheus import Prometheus, shipped_rules
from lab.waiting import eventually
from rules import generate
from tests.dashboards.grafana import DASHBOARDS
from tests.deploy.chart import CHART, EVERYTHING, EXAMPLES, MINIMAL, helm, one, render

DEFAULTS = yaml.safe_load((CHART / "values.yaml").read_text())


def rules(**values):
    return one(render(MINIMAL | {"prometheusRule": {"enabled": True, **values}}), "PrometheusRule")["spec"]["groups"]


def settings(values):
    return yaml.safe_load(render_settings(values))


def render_settings(values):
    (text,) = (each["data"]["settings.yaml"] for each in render(values) if "settings.yaml" in each.get("data", ()))
    return text


@pytest.mark.parametrize("values", [{}, MINIMAL, EVERYTHING], ids=["defaults", "minimal", "everything"])
def test_strict_lint_passes(values):
    done = helm("lint", "--strict", CHART, values=values)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_gives_valid_settings(example):
    values = yaml.safe_load(example.read_text())
    loaded, entries = Settings.model_validate(settings(values)), values.get("settings", {}).get("clusters")
    found = [address for each in loaded.each_cluster().values() or [loaded] for address in each.bootstrap]
    assert sorted(found) == sorted(each["bootstrap"] for each in (entries or {"": values["kafka"]}).values())


def test_with_several_clusters_nothing_names_one_or_gives_all_a_login():
    values = yaml.safe_load((CHART / "examples/one-release.yaml").read_text())
    objects = render(values)
    pod, monitor = one(objects, "StatefulSet")["spec"]["template"], one(objects, "ServiceMonitor")
    assert "kafka_cluster" not in json.dumps([pod, monitor])
    assert [each["name"] for each in pod["spec"]["containers"][0]["env"]] == ["KAFKA_HEADROOM_CONFIG"]
    for mistake, words in (
        ({"kafka": {"bootstrap": "kafka:9092"}}, "leave out clusterName and kafka.bootstrap"),
        ({"kafka": {"existingSecret": "logins"}}, "would go to every cluster"),
    ):
        assert words in helm("template", "test", CHART, values=values | mistake).stderr


def test_the_chart_runs_this_version():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__


def test_the_default_thresholds_are_those_of_risk():
    assert DEFAULTS["prometheusRule"]["thresholds"].items() >= {
        ("warningWindowShare", thresholds.WARNING_WINDOW_SHARE),
        ("criticalWindowShare", thresholds.CRITICAL_WINDOW_SHARE),
        ("criticalSeconds", thresholds.CRITICAL_SECONDS),
        ("noMarginUsedRatio", thresholds.NO_MARGIN_USED_RATIO),
        ("dormantUsedRatio", thresholds.WARNING_USED_RATIO),
    }


def test_its_rules_equal_those_at_the_top_level():
    assert rules() == shipped_rules() + shipped_rules("kafka-log-cleaner")
    assert rules(cleaner=False) == shipped_rules()


@pytest.mark.parametrize(("name", "default"), DEFAULTS["prometheusRule"]["thresholds"].items())
def test_each_threshold_reaches_the_rules(name, default):
    changed = {name: 0.375 if default < 1 else 2_592_000}
    expected = [group for text in generate.files(**changed).values() for group in yaml.safe_load(text)["groups"]]
    assert rules(thresholds=changed) == expected != shipped_rules() + shipped_rules("kafka-log-cleaner")


def test_runbook_links_take_a_base():
    for group in rules(runbookBase="https://wiki.example.com/kafka/"):
        for rule in group["rules"]:
            assert rule["annotations"]["runbook_url"] == f"https://wiki.example.com/kafka/{rule['alert']}.md"


def test_its_dashboards_equal_those_at_the_top_level():
    labelled = [each for each in render(EVERYTHING) if each["metadata"]["labels"].get("grafana_dashboard") == "1"]
    found = {name: json.loads(text) for each in labelled for name, text in each["data"].items()}
    assert found == {f"kafka-headroom-{name}.json": dashboard for name, dashboard in DASHBOARDS.items()}


def test_the_service_monitor_finds_the_service_and_names_the_cluster():
    own = {"targetLabel": "region", "replacement": "eu"}
    monitor = {"enabled": True, "endpoint": {"relabelings": [own]}}
    objects = render(MINIMAL | {"clusterName": "main", "serviceMonitor": monitor})
    spec, service = one(objects, "ServiceMonitor")["spec"], one(objects, "Service")
    assert spec["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert spec["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    naming = {"action": "replace", "targetLabel": "kafka_cluster", "replacement": "main"}
    assert spec["endpoints"][0]["relabelings"] == [naming, own]


def test_our_owner_label_beats_the_targets(tmp_path):
    (endpoint,) = one(render(EVERYTHING), "ServiceMonitor")["spec"]["endpoints"]
    (tmp_path / "settings.yaml").write_text("owners: {payments: {groups: '.*'}}")
    with Server("serve", "--scenario", "shop", "--config", tmp_path / "settings.yaml") as server:
        jobs = {"kafka-headroom": [server.wait_until_ready().url]}
        with Prometheus(jobs, labels={"owner": "platform"}, honor_labels=endpoint.get("honorLabels")) as prometheus:
            series = eventually(lambda: prometheus.query("kafka_headroom_lag_offsets"))
    assert {labels["owner"] for labels, _ in series} == {"payments"}


def test_the_strimzi_example_trusts_both_cas_while_the_key_is_replaced(tmp_path):
    def trusted():
        return security.librdkafka()["ssl.ca.pem"]

    properties = yaml.safe_load((CHART / "examples/strimzi.yaml").read_text())["kafka"]["properties"]
    old, new, folder = Identity.authority("old"), Identity.authority("new"), tmp_path / "cluster-ca"
    for name in ("kafka", "cluster-ca"):
        (tmp_path / name).mkdir()
    old.issue("me").write(tmp_path / "kafka", "user")
    (folder / "ca.crt").write_text(old.pem)
    (folder / "ca.p12").write_bytes(old.truststore("made-up"))
    (folder / "ca.password").write_text("made-up")
    moved = {key: value.replace("/etc/kafka-headroom", str(tmp_path)) for key, value in properties.items()}
    security = load_security(None, moved)
    assert trusted() == old.pem
    (folder / "ca.crt").rename(folder / "ca-2026-01-01T00-00-00Z.crt")
    (folder / "ca.crt").write_text(new.pem)
    assert security.reload()
    assert trusted() == old.pem + new.pem
    (folder / "ca-2026-01-01T00-00-00Z.crt").unlink()
    assert security.reload()
    assert trusted() == new.pem


def test_by_default_the_pod_is_locked_down_and_has_its_own_volume():
    spec = one(render(MINIMAL), "StatefulSet")["spec"]
    pod = spec["template"]["spec"]
    assert pod["automountServiceAccountToken"] is pod["enableServiceLinks"] is False
    assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"] is True
    assert [claim["metadata"]["name"] for claim in spec["volumeClaimTemplates"]] == ["state"]


def test_a_change_of_settings_restarts_the_pods():
    before, again, after = (
        one(render(MINIMAL | {"settings": {"interval": interval}}), "StatefulSet")["spec"]["template"]
        for interval in ("30s", "30s", "1m")
    )
    assert before == again != after


def test_large_numbers_do_not_turn_into_floats():
    assumed = {"assume": {"topics": {".*": {"retention.ms": 604_800_000}}}}
    assert "retention.ms: 604800000\n" in render_settings(MINIMAL | {"settings": assumed})


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"kafka": {"bootstrap": ""}}, "set kafka.bootstrap"),
        ({"replicaCount": 2}, "replicaCount"),
        ({"replicas": -1}, "replicas"),
        ({"settings": {"state_dir": "/tmp"}}, "state_dir"),
        ({"prometheusRule": {"thresholds": {"warningWindowShare": 50}}}, "warningWindowShare"),
        ({"prometheusRule": {"thresholds": {"criticalSeconds": None}}}, "thresholds"),
        ({"prometheusRule": {"enabled": True, "thresholds": {"criticalWindowShare": 0.6}}}, "before its warning"),
    ],
)
def test_a_bad_value_is_named(values, named):
    done = helm("template", "test", CHART, values=MINIMAL | values)
    assert done.returncode != 0
    assert named in done.stderr
