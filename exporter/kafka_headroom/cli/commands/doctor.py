import sys
import time
from collections.abc import Callable
from contextlib import closing

import typer

from kafka_headroom.cli import options
from kafka_headroom.cli.source import open_cluster, security_of
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError
from kafka_headroom.model.diagnosis import Diagnosis, Grantee, Outcome, Step
from kafka_headroom.report.doctor import doctor_json, print_diagnosis
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.terminal import console, progress


def command(
    context: typer.Context,
    bootstrap: options.Bootstrap = None,
    scenario: options.Scenario = None,
    client_config: options.ClientConfig = None,
    timeout: options.Timeout = None,
    topics: options.Topics = None,
    exclude_topics: options.ExcludeTopics = None,
    groups: options.Groups = None,
    exclude_groups: options.ExcludeGroups = None,
    expect_groups: options.ExpectGroups = None,
    at: options.At = None,
    format: options.TableOrJson = "table",
    cluster: options.Cluster = None,
    config: options.Config = None,
    log_level: options.LogLevel = "warning",
    log_format: options.LogFormat = None,
) -> None:
    """Check the connection, the login and the rights.

    Shows what works, what is missing, and the ACL to add. Exits 1 if the main job lacks a right, and 2 if the cluster
    or one of its brokers cannot be used.
    """
    settings = options.read_settings(context)
    with progress("Connecting") as show:
        real = settings.bootstrap and not settings.scenario
        diagnosis = _of_brokers(settings, show) if real else _of_scenario(settings)
    if settings.format == "json":
        sys.stdout.write(to_json(doctor_json(diagnosis)))
    else:
        print_diagnosis(diagnosis, console())
    if failed := next((step for step in diagnosis.steps if step.outcome is Outcome.FAILED), None):
        raise ClusterError(failed.message)
    raise typer.Exit(1 if diagnosis.has(Outcome.MISSING) else 0)


def _of_scenario(settings: Settings) -> Diagnosis:
    from kafka_headroom.advice.doctor.readers import reader_steps
    from kafka_headroom.advice.doctor.rights import RightsProbe

    watched, grantee = settings.watch_options(one_shot=True), Grantee()
    with closing(open_cluster(settings)) as cluster:
        try:
            topology = cluster.topology(watched.topics)
        except ClusterError as error:
            return Diagnosis([Step("cluster", Outcome.FAILED, str(error))])
        steps = [Step("cluster", Outcome.OK, "simulated, so there is no connection, login or clock to check")]
        steps += RightsProbe(cluster, topology, watched, grantee).steps(None)
        steps += reader_steps(cluster, topology, watched)
    return Diagnosis(steps, topology.cluster_id, grantee.principal)


def _of_brokers(settings: Settings, show: Callable[[str], None]) -> Diagnosis:
    from kafka_headroom.advice.doctor.clock import clock_step
    from kafka_headroom.advice.doctor.readers import reader_steps
    from kafka_headroom.advice.doctor.rights import RightsProbe
    from kafka_headroom.kafka.cluster import BrokerCluster
    from kafka_headroom.kafka.probe.brokers import grantee_of, probe_bootstrap, probe_brokers

    watched, security = settings.watch_options(one_shot=True), security_of(settings)
    bootstrap_probe = probe_bootstrap(settings.bootstrap or (), security.profile, settings.timeout)
    steps = bootstrap_probe.steps
    if Diagnosis(steps).has(Outcome.FAILED):
        return Diagnosis(steps)
    grantee = grantee_of(security.profile, bootstrap_probe.open_addresses[0])
    with closing(BrokerCluster(bootstrap_probe.open_addresses, settings.timeout, security)) as cluster:
        try:
            topology = cluster.topology(watched.topics)
        except ClusterError as error:
            return Diagnosis([*steps, Step("cluster", Outcome.FAILED, str(error))], principal=grantee.principal)
        show("Trying each broker")
        steps += probe_brokers(topology.brokers, security.profile, settings.timeout)
        show("Trying each right")
        rights = RightsProbe(cluster, topology, watched, grantee)
        steps.append(clock_step(cluster, topology, rights.configs, time.sleep))
        steps += rights.steps(bootstrap_probe.sees_every_topic)
        steps += reader_steps(cluster, topology, watched)
    return Diagnosis(steps, topology.cluster_id, grantee.principal)
