"""Changes to a topic's limits that were made while it was watched. One is a finding for a day, or until undone."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.collect.impact import impact_of
from kafka_headroom.model.audit.live import LiveChange
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.poll.observation import Logs, Survey
from kafka_headroom.text.units import DAY

Key = tuple[str, str]  # a topic and its id


class ConfigChanges:
    def __init__(self) -> None:
        self._configs: dict[Key, TopicConfig] = {}
        self._changes: dict[Key, LiveChange] = {}
        self._unmeasured: dict[Key, Ints] = {}  # the log starts before each change whose impact is still to be asked

    def update(
        self, logs: Logs, survey: Survey, cluster: Callable[[], Cluster | None], now: float
    ) -> Mapping[Key, LiveChange]:
        topology, earlier = logs.topology, self._configs
        keys = zip(topology.topics, topology.topic_ids, strict=True)
        shown = zip(keys, logs.configs, survey.config_shown.tolist(), strict=True)
        self._configs = {key: config for key, config, is_shown in shown if config and is_shown}
        for key, config in self._configs.items():
            before = earlier.get(key, config)
            if before is config or before == config or before.limits == config.limits:
                continue
            if pending := self._changes.pop(key, None):
                before = pending.before
            if config.limits != before.limits:
                rows = topology.rows_of(key[0])
                self._unmeasured[key] = starts = survey.start_at_configs[rows]
                self._changes[key] = LiveChange(before, now, None, bool((starts == survey.last_end[rows]).all()))
        self._changes = {key: change for key, change in self._changes.items() if now - change.at < DAY}
        self._unmeasured = {key: starts for key, starts in self._unmeasured.items() if key in self._changes}
        for key in self._unmeasured.keys() & self._configs.keys():
            if client := cluster():
                added = len(topology.rows_of(key[0])) - len(starts := self._unmeasured.pop(key))
                starts = np.pad(starts, (0, added))  # a partition that was added meanwhile began at 0
                impact = impact_of(client, logs, key[0], self._configs[key].limits, starts)
                self._changes[key] = replace(self._changes[key], impact=impact)
        return self._changes
