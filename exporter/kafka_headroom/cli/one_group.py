"""Watching a single group for a few seconds, with no `serve` to ask."""

import time
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

from kafka_headroom.advice.group.look import Look, no_such_group, pairs_of
from kafka_headroom.cli.source import open_cluster
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.forecast.consumer import Doubt, State
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.names import NameFilter, exactly
from kafka_headroom.model.poll.observation import UnknownKind
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.group_json import group_json
from kafka_headroom.report.losses_json import Ledger
from kafka_headroom.report.terminal import progress
from kafka_headroom.store.in_memory import InMemoryStore

if TYPE_CHECKING:
    from kafka_headroom.simulator.simulator import Simulator

WATCHED_SECONDS = 11  # two commits of a client with the default of 5 s


def watch_group(settings: Settings, name: str) -> dict[str, Any]:
    """The name beats the group filters. The losses are those that the first poll finds."""
    options, store = replace(settings.watch_options(one_shot=True), groups=NameFilter(exactly([name]))), InMemoryStore()
    with progress("Connecting") as step, closing(open_cluster(settings)) as cluster:
        monitor = Monitor(cluster, options, store, progress=step)
        if not pairs_of(name, first := _reached(monitor.poll())):
            raise _not_found(name, first, cluster)
        wait = cast("Simulator", cluster).advance if settings.scenario else time.sleep
        closer = monitor.for_group(name, cluster)
        snapshot, ends = _reached(closer.poll()), cluster.now() + WATCHED_SECONDS
        while _reads_and_is_behind(snapshot) and (left := ends - cluster.now()) > 0:
            step(f"Watching it read, for {left:.0f}s more")
            wait(1)
            snapshot = _reached(closer.poll())
        look = Look.of(name, snapshot, cluster)
    addresses = {snapshot.cluster_id or "": ",".join(settings.bootstrap or ())}
    ledger = Ledger(addresses, settings.owner_map(), settings.command_config(), settings.entry_name)
    return group_json(look, snapshot, store.losses(), ledger, settings.contacts())


def _reached(snapshot: Snapshot) -> Snapshot:
    if not snapshot.up:
        raise ClusterError(snapshot.error)
    return snapshot


def _reads_and_is_behind(snapshot: Snapshot) -> bool:
    consumers = map(snapshot.pairs.consumer, snapshot.pairs.riskiest_first.tolist())
    reading = (each for each in consumers if each.state is not State.STOPPED and each.why_unknown != Doubt.NO_COMMITS)
    return any(each.lag_offsets and each.catch_up_seconds != 0 for each in reading)


def _not_found(name: str, snapshot: Snapshot, cluster: Cluster) -> UserError:
    if hidden := [each.reason for each in snapshot.unknown if each.kind is UnknownKind.GROUP and each.withheld]:
        return ClusterError(f"the group {name!r} cannot be seen: {'; '.join(hidden)}")
    listed = {group.name for group in cluster.groups().groups if group.kind is not GroupKind.OTHER}
    if name in listed:
        return UserError(f"the group {name!r} has no commit on the topics watched, and no member holds one of them")
    return UserError(no_such_group(name, listed))
