"""Trying each right with the same requests that a poll sends."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kafka_headroom.advice.doctor import grants as rights
from kafka_headroom.advice.doctor.grants import Right
from kafka_headroom.arrays import Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import GroupKind
from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, Batch, Cluster
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.diagnosis import UNUSED_NAME, Grantee, Outcome, Step
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.text.units import plural

_MAX_TRIED_TOPICS = 200
_SHOWN_NAMES = 3
_MAY_BE_HIDDEN = "; the right does not cover every name, so others may be hidden"
_NO_TOPIC = "no topic to try it on"


class RightsProbe:
    def __init__(self, cluster: Cluster, topology: Topology, options: WatchOptions, grantee: Grantee) -> None:
        self._cluster, self._topology, self._options, self._grantee = cluster, topology, options, grantee
        self.configs = cluster.configs(topology.topics) if topology.topics else {}

    def steps(self, sees_every_topic: bool | None) -> Iterator[Step]:
        yield self._topics(sees_every_topic)
        yield self._topic_configs(sees_every_topic)
        yield self._groups()
        yield self._ages()
        yield self._broker_configs()
        yield self._read()
        yield self._sizes()  # last: a service that never answers it is skipped from then on

    def _lacks(self, right: Right, outcome: Outcome, message: str, names: Sequence[str] = ()) -> Step:
        return Step(right.step, outcome, message, fix=right.grant(self._grantee, names), without=right.without)

    def _topics(self, sees_every_topic: bool | None) -> Step:
        right, count = rights.TOPIC_DESCRIBE, len(self._topology.topics)
        if count:
            hidden = _MAY_BE_HIDDEN if sees_every_topic is False else ""
            return Step(right.step, Outcome.OK, f"{plural(count, 'topic')} visible{hidden}")
        none = "no topic is visible" + (" within the filters" if self._options.topics != NameFilter() else "")
        if sees_every_topic:
            return Step(right.step, Outcome.OK, f"{none}, but the right is there")
        if sees_every_topic is None:
            return self._lacks(right, Outcome.UNKNOWN, f"{none}; an empty answer can mean no rights")
        return self._lacks(right, Outcome.MISSING, f"{none}, and asking for one by name is refused")

    def _topic_configs(self, sees_every_topic: bool | None) -> Step:
        right = rights.TOPIC_CONFIGS
        if not self.configs:
            if sees_every_topic:
                return Step(right.step, Outcome.UNKNOWN, _NO_TOPIC)
            return self._lacks(right, Outcome.UNKNOWN, f"{_NO_TOPIC}; the main job needs this right too")
        denied, unsupported = _having(self.configs, Fault.DENIED), _having(self.configs, Fault.UNSUPPORTED)
        if hidden := denied + unsupported:
            assumed = self._options.assume.topics
            blind = [name for name in hidden if not any(pattern.fullmatch(name) for pattern, _ in assumed)]
            outcome, note = (Outcome.MISSING, "") if blind else (Outcome.WARNING, "; `assume` stands in")
            message = f"{'refused' if denied else 'not offered'} for {_named(blind or hidden, 'topic')}{note}"
            if denied:
                return self._lacks(right, outcome, message, blind or denied)
            fix = "give the topics' settings under `assume` in the settings file" if blind else None
            return Step(right.step, outcome, message, fix=fix, without=right.without)
        read = sum(isinstance(config, TopicConfig) for config in self.configs.values())
        return _answered(right.step, read, len(self.configs), "topic", "settings")

    def _groups(self) -> Step:
        right, listing = rights.GROUP_DESCRIBE, self._cluster.groups()
        readers = (group.name for group in listing.groups if group.kind is not GroupKind.OTHER)
        names = [name for name in readers if self._options.groups.allows(name) and name != UNUSED_NAME]
        *faults, any_name = map(Fault, self._cluster.commits([*names, UNUSED_NAME]).group_fault.tolist())
        if denied := _having(dict(zip(names, faults, strict=True)), Fault.DENIED):
            message = f"refused for {_named(denied, 'group')}; grant it, or leave them out with --exclude-groups"
            return self._lacks(right, Outcome.MISSING, message, denied)
        if names:
            step = _answered(right.step, faults.count(Fault.NONE), len(names), "group", "commits")
            return replace(step, message=step.message + _MAY_BE_HIDDEN) if any_name is Fault.DENIED else step
        none = "no group is visible" + (" within the filters" if self._options.groups != NameFilter() else "")
        if any_name is Fault.DENIED:
            return self._lacks(right, Outcome.MISSING, f"{none}, and asking for one by name is refused")
        if any_name is Fault.NONE and not listing.silent_brokers:
            return Step(right.step, Outcome.OK, f"{none}, but the right is there")
        return self._lacks(right, Outcome.UNKNOWN, f"{none}; an empty answer can mean no rights")

    def _ages(self) -> Step:
        rows = self._one_row_a_topic()
        if not len(rows):
            return Step("offsets", Outcome.UNKNOWN, _NO_TOPIC)
        faults = self._cluster.offsets(rows, 0).fault.tolist()
        if Fault.DENIED in faults:
            step = self._lacks(rights.TOPIC_DESCRIBE, Outcome.MISSING, "searching offsets by time is refused")
            return replace(step, name="offsets")
        if set(faults) == {Fault.UNSUPPORTED}:
            without = "the age of records, so headroom by `time` and `tombstones`"
            return Step("offsets", Outcome.FAILED, "searching offsets by time is not offered", without=without)
        return _answered("offsets", faults.count(Fault.NONE), len(rows), "partition", "offsets by time")

    def _sizes(self) -> Step:
        if not self._topology.row_count:
            return Step(rights.CLUSTER_DESCRIBE.step, Outcome.UNKNOWN, _NO_TOPIC)
        return self._optional(rights.CLUSTER_DESCRIBE, self._cluster.sizes().fault.tolist(), "partition", "sizes")

    def _broker_configs(self) -> Step:
        answers = self._cluster.broker_configs().values()
        faults = [answer if isinstance(answer, Fault) else Fault.NONE for answer in answers]
        return self._optional(rights.CLUSTER_CONFIGS, faults, "broker", "settings")

    def _optional(self, right: Right, faults: Sequence[int], noun: str, what: str) -> Step:
        if Fault.DENIED in faults:
            return self._lacks(right, Outcome.WARNING, f"{noun} {what} are refused")
        if Fault.UNSUPPORTED in faults:
            return Step(right.step, Outcome.WARNING, f"{noun} {what} are not offered", without=right.without)
        return _answered(right.step, faults.count(Fault.NONE), len(faults), noun, what)

    def _read(self) -> Step:
        right, rows = rights.TOPIC_READ, self._one_row_a_topic()
        if not len(rows):
            return Step(right.step, Outcome.UNKNOWN, _NO_TOPIC)
        starts, ends = self._cluster.offsets(rows, EARLIEST), self._cluster.offsets(rows, LATEST)
        holding = (starts.fault == Fault.NONE) & (ends.offset > starts.offset)
        if not holding.any():
            return Step(right.step, Outcome.UNKNOWN, "no record to try it on")
        rows, found = rows[holding], self._cluster.batches(rows[holding], starts.offset[holding])
        topics = self._topology
        if denied := [topics.topics[index] for index in topics.topic_of_row[rows[found == Batch.DENIED]]]:
            return self._lacks(right, Outcome.WARNING, f"refused for {_named(denied, 'topic')}", denied)
        return _answered(right.step, int(np.sum(found != Batch.UNKNOWN)), len(rows), "topic", "first batch")

    def _one_row_a_topic(self) -> Ints:
        """A row with a leader from each topic, or from an even spread of them."""
        led = np.flatnonzero(self._topology.leader >= 0)
        rows: Ints = led[np.unique(self._topology.topic_of_row[led], return_index=True)[1]]
        return rows[:: len(rows) // _MAX_TRIED_TOPICS + 1]


def _answered(step: str, answered: int, asked: int, noun: str, what: str) -> Step:
    if answered == asked > 0:
        return Step(step, Outcome.OK, f"read the {what} of {plural(asked, noun)}")
    message = f"no answer for {asked - answered:,} of {plural(asked, noun)}"
    return Step(step, Outcome.WARNING if answered else Outcome.UNKNOWN, message, fix="check the brokers, and try again")


def _having(answers: Mapping[str, object], fault: Fault) -> list[str]:
    return [name for name, answer in answers.items() if answer is fault]


def _named(names: Sequence[str], noun: str) -> str:
    more = ", ..." if len(names) > _SHOWN_NAMES else ""
    return f"{plural(len(names), noun)} ({', '.join(names[:_SHOWN_NAMES])}{more})"
