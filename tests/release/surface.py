"""Every public name, as the product gives it today. `python -m tests.release.surface` prints them."""

import json
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

import typer
import yaml

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.cli.auditing import auditor
from kafka_headroom.cli.main import build_app
from kafka_headroom.cli.serving import audit_job, exporter_for
from kafka_headroom.config.model import Settings
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.clusters import joint_status
from kafka_headroom.report.status_json import status_json
from kafka_headroom.report.transfer import PREFIX
from kafka_headroom.server.advice_routes import Advice
from kafka_headroom.server.group_looks import GroupLooks
from kafka_headroom.server.group_route import GroupRoutes
from kafka_headroom.server.http import Request
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.on_demand import OnDemand
from kafka_headroom.server.routes import exporter_routes
from kafka_headroom.server.static_files import static_routes
from kafka_headroom.simulator.scenario.file import built_in_names, load_scenario
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.store.in_memory import InMemoryStore
from lab.home import ROOT
from lab.product import Metrics, run

STORED = Path(__file__).parent / "stored"
# Their keys are data, such as the names of Kafka's settings.
OPEN_MAPS = {"configs", "fix", "recommended", "settings"}
OWNERS = {"payments": {"groups": "billing", "contact": "#payments"}}


@cache
def commands():
    group = typer.main.get_command(build_app())
    return {
        name: {flag for parameter in command.params for flag in parameter.opts if flag.startswith("-")}
        for name, command in group.commands.items()
    }


def fields(value, path):
    if isinstance(value, list):
        return {field for item in value for field in fields(item, path + "[]")}
    if not isinstance(value, dict) or path.rpartition(".")[2] in OPEN_MAPS:
        return set()
    return {field for key, item in value.items() for field in (f"{path}.{key}", *fields(item, f"{path}.{key}"))}


def json_fields():
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(STORED / "state-1.db", Path(folder) / "state.db")
        runs = [
            ("losses", "--state-dir", folder),
            ("audit", STORED / "topics.yaml"),
            ("doctor", "--scenario", "shop"),
            ("explain", "open-segment", "--scenario", "not-compacting"),
            ("group", "warehouse", "--scenario", "slow-consumer"),
            ("plan", "orders", "--scenario", "stopped-consumer", "--set", "retention.ms=3600000"),
            ("review", "--scenario", "shop"),
            ("simulate", "order-status"),
        ]
        found = {field for name, *rest in runs for field in fields(run(name, *rest, "--format", "json").json, name)}
    return {field for field in found if not field.startswith("group.consumers[]")}  # they are those of `status`


def of_several_clusters():
    """Only what `clusters` adds."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(STORED / "state-1.db", Path(folder) / "state.db")
        clusters = {"prod": {"bootstrap": "kafka:9092"}}
        (file := Path(folder) / "settings.yaml").write_text(json.dumps({"clusters": clusters, "state_dir": folder}))
        found = fields(run("losses", "--config", file, "--format", "json").json, "losses")
    simulator = Simulator(load_scenario("shop"))
    simulator.advance(600)
    simulator.set_faults(denied_groups={"billing"})
    snapshot = Monitor(simulator, WatchOptions(cluster="prod")).poll()
    found |= fields(joint_status({"prod": status_json(snapshot)}), "status")
    return {f"json {field}" for field in found if "cluster" in field}


def served():
    """From `shop`, once a group has lost records, with a size limit and with something unknown."""
    settings = Settings.model_validate({"compat": "kafka-exporter,kafka-lag-exporter", "owners": OWNERS})
    store = InMemoryStore()
    simulator = Simulator(load_scenario("shop"))
    simulator.alter_config("orders", {"retention.bytes": 1 << 40})
    monitor = Monitor(simulator, settings.watch_options(one_shot=False), store)
    audit = audit_job(settings, simulator.connect, start=lambda work: work())
    exporter = exporter_for(settings, monitor.poll, simulator.requests_sent, store.losses, dict, audit)
    for _ in range(10):
        exporter.poll()
        simulator.advance(600)
    simulator.set_faults(denied_groups={"billing"})
    exporter.poll()
    advice = Advice(settings, exporter, OnDemand(simulator.connect), auditor(settings)).routes()
    routes = exporter_routes(exporter) | {
        route: advice[route] for route in advice if not route[1].startswith((PREFIX, "/ui/"))
    }
    looks = GroupLooks(OnDemand(simulator.connect), monitor.for_group)
    routes |= GroupRoutes(exporter, looks, LossRoutes(settings, store.losses)).routes()
    routes |= {route: handler for route, handler in static_routes().items() if route[1].startswith("/runbooks/")}

    def get(path):
        return routes["GET", path](Request("GET", path, {}, {}, b"")).body.decode()

    samples = [sample for sample in Metrics(get("/metrics")).samples if sample.name.startswith("kafka_")]
    return (
        {f"route {method} {path}" for method, path in routes}
        | {f"metric {sample.name}{{{','.join(sorted(sample.labels))}}}" for sample in samples}
        | {f"json {field}" for field in fields(json.loads(get("/api/v1/status")), "status")}
        | {f"json {field}" for field in fields(json.loads(get("/api/v1/review")), "review")}
    )


def schema_keys(schema, root, path=""):
    if reference := schema.get("$ref"):
        _, section, name = reference.split("/")
        return schema_keys(root[section][name], root, path)
    keys = set()
    for key, inner in schema.get("properties", {}).items():
        keys |= {path + key} | schema_keys(inner, root, f"{path}{key}.")
    for inner in (schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", ())):
        keys |= schema_keys(inner, root, path) if isinstance(inner, dict) else set()
    return keys


def surface():
    groups = [group for path in (ROOT / "rules").glob("*.yml") for group in yaml.safe_load(path.read_text())["groups"]]
    chart, settings = json.loads((ROOT / "helm/values.schema.json").read_text()), Settings.model_json_schema()
    return (
        {f"flag {name} {flag}" for name, flags in commands().items() for flag in flags}
        # What lies under an entry's key is the same as at the top level.
        | {f"setting {key}" for key in schema_keys(settings, settings) if not re.match(r"clusters\.\w+\.", key)}
        | of_several_clusters()
        | {f"json {field}" for field in json_fields()}
        | served()
        | {f"check {name}" for name in CHECKS}
        | {f"scenario {name}" for name in built_in_names()}
        | {f"alert {rule['alert']} {rule['labels']['severity']}" for group in groups for rule in group["rules"]}
        | {f"chart {key}" for key in schema_keys(chart, chart)}
    )


if __name__ == "__main__":
    print(*sorted(surface()), sep="\n")
