"""The Cluster protocol on the simulated cluster. Each client has its own metadata and count of requests."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from kafka_headroom.arrays import Codes, Ints
from kafka_headroom.arrays.runs import repeat_number
from kafka_headroom.errors import ClusterError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.group import Group, GroupKind, GroupListing, Membership
from kafka_headroom.model.cluster.protocol import LATEST, MAX_TIMESTAMP, Batch, Commits, Offsets, Sizes
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.segments import SegmentSpan
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.names import NameFilter
from kafka_headroom.simulator.cluster.partition import Partition
from kafka_headroom.simulator.log import lookup
from kafka_headroom.simulator.log.retention import local_size
from kafka_headroom.simulator.log_dirs import log_dirs
from kafka_headroom.simulator.metadata import Metadata
from kafka_headroom.simulator.scenario.specs import Api
from kafka_headroom.simulator.stage import Stage

_DESCRIBED_BY = {
    GroupKind.CONSUMER: "ConsumerGroupDescribe",
    GroupKind.STREAMS: "StreamsGroupDescribe",
    GroupKind.SHARE: "ShareGroupDescribe",
}
_UNKNOWN_SIZE = (-1, -1, -1, -1)


class SimulatorClient:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._requests: Counter[str] = Counter()
        self._metadata = Metadata.of(stage, NameFilter(), None)
        self._metadata_key: object = None
        self._closed = False

    def now(self) -> float:
        return self._stage.now()

    def topology(self, topics: NameFilter) -> Topology:
        with self._request("Metadata", [0]):
            if not self._answering():
                raise ClusterError("no broker of the simulated cluster answers")
            if self._metadata_key != (self._stage.layout_version, topics):
                self._metadata_key = (self._stage.layout_version, topics)
                self._metadata = Metadata.of(self._stage, topics, self._metadata)
            return self._metadata.topology

    def missing_topics(self, topics: Sequence[str]) -> Mapping[str, Fault]:
        with self._request("Metadata", [0] if topics else []):
            there = self._stage.topics if self._answering() else topics
            faults = dict.fromkeys(there, Fault.UNAVAILABLE) | dict.fromkeys(
                self._stage.faults.denied_topics, Fault.DENIED
            )
            return {name: faults.get(name, Fault.NONE) for name in topics}

    def configs(self, topics: Sequence[str]) -> Mapping[str, TopicConfig | Fault]:
        with self._request("DescribeConfigs", [0] if topics else []):
            fault = self._api_fault("DescribeConfigs") if self._answering() else Fault.UNAVAILABLE
            return {name: fault or self._topic_config(name) for name in topics}

    def broker_configs(self) -> Mapping[int, Mapping[str, str] | Fault]:
        with self._request("DescribeConfigs", self._stage.brokers.up()):
            answering = self._answering()
            fault = Fault.DENIED if self._stage.faults.hidden_broker_configs else self._api_fault("DescribeConfigs")
            return {
                broker: (fault or self._broker_config(broker)) if broker in answering else Fault.UNAVAILABLE
                for broker in self._metadata.topology.brokers
            }

    def offsets(self, rows: Ints, times_ms: Ints | int, *, stable: bool = False) -> Offsets:
        times = np.broadcast_to(times_ms, len(rows)).tolist()
        reply = self._replies(
            "ListOffsets", rows, times, lambda at, time_ms: lookup.list_offset(at.log, time_ms, stable)
        )
        if fault := self._api_fault("MaxTimestamp"):
            asked = (np.array(times) == MAX_TIMESTAMP) & (reply.fault == Fault.NONE)
            reply.offset[asked], reply.timestamp_ms[asked], reply.fault[asked] = -1, -1, fault
        for position in np.flatnonzero((times_ms == LATEST) & (reply.fault == Fault.NONE)).tolist():
            reply.epoch[position] = self._metadata.partitions[rows[position]].epochs.current
        return reply

    def epoch_ends(self, rows: Ints, epochs: Ints) -> Offsets:
        return self._replies(None, rows, epochs.tolist(), lambda at, epoch: (at.epochs.end_of(epoch, at.log)[1], -1))

    def groups(self) -> GroupListing:
        with self._request("ListGroups", self._stage.brokers.up()):
            answering = set() if self._api_fault("ListGroups") else self._answering()
            listed = [
                Group(name, group.spec.kind, group.has_members)
                for name, group in sorted(self._stage.simulated_groups.items())
                if group.exists
                and name not in self._stage.faults.unlisted_groups
                and self._coordinator(name) in answering
            ]
            return GroupListing(listed, len(self._metadata.topology.brokers.keys() - answering))

    def commits(self, groups: Sequence[str]) -> Commits:
        with self._request("OffsetFetch", {self._coordinator(name) for name in groups}):
            faults, row_of = self._group_faults("OffsetFetch", groups), self._metadata.row_of
            entries = []
            for index, name in enumerate(groups):
                if faults[index] or name not in self._stage.simulated_groups:
                    continue
                for partition, reader in self._stage.simulated_groups[name].readers.items():
                    partition.sync(self._stage.now_ms)
                    if (commit := reader.committed(self._stage.now_ms)) is not None and partition in row_of:
                        entries.append((index, row_of[partition], commit, reader.commit_epoch))
            group, row, offset, epoch = _columns(sorted(entries), 4)
            return Commits(group, row, offset, epoch, np.array(faults, dtype=np.int8))

    def memberships(self, groups: Sequence[str]) -> Mapping[str, Membership]:
        with self._request("DescribeGroups", []):
            found, requests = {}, set()
            for name, fault in zip(groups, self._group_faults("DescribeGroups", groups), strict=True):
                group = self._stage.simulated_groups.get(name)
                api = _DESCRIBED_BY.get(group.spec.kind) if group else None
                requests.add((api or "DescribeGroups", self._coordinator(name)))
                if group and group.has_members and not fault:
                    streams = group.spec.kind is GroupKind.STREAMS
                    found[name] = Membership.of(group.spec.members, group.assignments(), streams=streams)
                elif group and group.exists and not fault:
                    found[name] = Membership(0, {})
            self._requests.update(api for api, _ in requests)
            return found

    def sizes(self) -> Sizes:
        with self._request("DescribeLogDirs", self._stage.brokers.up()):
            answering, rows = self._answering(), []
            faults = self._row_faults("DescribeLogDirs", range(len(self._metadata.partitions)))
            for partition, fault in zip(self._metadata.partitions, faults, strict=True):
                if fault:
                    rows.append(_UNKNOWN_SIZE)
                    continue
                own = smallest = largest = local_size(partition.log, self._stage.now_ms)
                largest_broker = partition.leader
                for broker, replica in partition.replicas.items():
                    if replica.log is not partition.log and broker in answering:
                        size = local_size(replica.log, self._stage.now_ms)
                        smallest = min(smallest, size)
                        if size > largest:
                            largest, largest_broker = size, broker
                rows.append((own, smallest, largest, largest_broker))
            leader, least, most, holder = _columns(rows, 4)
            disks = [] if self._api_fault("DescribeLogDirs") else log_dirs(self._stage, self._metadata, answering)
            return Sizes(leader, least, most, holder, np.array(faults, dtype=np.int8), disks)

    def batches(self, rows: Ints, offsets: Ints) -> Codes:
        reply = self._replies("Fetch", rows, offsets.tolist(), lambda at, offset: (lookup.batch_at(at.log, offset), 0))
        codes = np.where(reply.fault == Fault.DENIED, Batch.DENIED, np.maximum(reply.offset, Batch.UNKNOWN))
        return codes.astype(np.int8)

    def first_records(self, rows: Ints, offsets: Ints) -> Offsets:
        return self._replies("Fetch", rows, offsets.tolist(), lambda at, offset: lookup.first_record(at.log, offset))

    def first_readable(self, rows: Ints, offsets: Ints) -> tuple[Ints, Codes]:
        reply = self._replies("Fetch", rows, offsets.tolist(), lambda at, offset: lookup.first_readable(at.log, offset))
        codes = np.where(reply.fault == Fault.DENIED, Batch.DENIED, np.maximum(reply.timestamp_ms, Batch.UNKNOWN))
        return np.maximum(reply.offset, offsets), codes.astype(np.int8)

    def sample(self, row: int, start_offset: int, end_offset: int, max_records: int) -> RecordSample | Fault:
        with self._request("Fetch", [0]):
            (fault,) = self._row_faults("Fetch", [row])
            return fault or lookup.sample(self._metadata.partitions[row].log, start_offset, end_offset, max_records)

    def segments(self, row: int, start_offset: int, end_offset: int, max_bytes: int) -> Sequence[SegmentSpan] | Fault:
        with self._request("Fetch", [0]):
            (fault,) = self._row_faults("Fetch", [row])
            return fault or lookup.spans(self._metadata.partitions[row].log, start_offset, end_offset, max_bytes)

    def requests_sent(self) -> Mapping[str, int]:
        with self._stage.lock:
            return dict(+self._requests)

    def close(self) -> None:
        self._closed = True

    @contextmanager
    def _request(self, api: str, brokers: Iterable[int]) -> Iterator[None]:
        with self._stage.lock:
            if self._stage.scenario.latency:
                self._stage.advance(self._stage.scenario.latency)
            self._requests[api] += sum(broker >= 0 for broker in brokers)
            yield

    def _replies(
        self, api: Api | None, rows: Ints, asked: list[int], answer: Callable[[Partition, int], lookup.Reply]
    ) -> Offsets:
        """None is OffsetForLeaderEpoch, which no fault of a scenario names."""
        partitions, numbers = self._metadata.partitions, rows.tolist()
        requests = set(zip(self._metadata.topology.leader[rows].tolist(), repeat_number(rows).tolist(), strict=True))
        with self._request(api or "OffsetForLeaderEpoch", (leader for leader, _ in requests)):
            faults = self._row_faults(api, numbers)
            replies = [
                lookup.NO_MATCH if fault else answer(partitions[row], question)
                for row, question, fault in zip(numbers, asked, faults, strict=True)
            ]
        offset, timestamp_ms = _columns(replies, 2)
        return Offsets(offset, timestamp_ms, np.array(faults, dtype=np.int8), np.full(len(rows), -1, np.int64))

    def _row_faults(self, api: Api | None, rows: Iterable[int]) -> list[Fault]:
        """Also brings each partition that can answer up to date."""
        answering, fault, faults = self._answering(), self._api_fault(api), []
        partitions, leaders, now_ms = self._metadata.partitions, self._metadata.leaders, self._stage.now_ms
        for row in rows:
            partition = partitions[row]
            if partition.deleted or partition.leader != leaders[row] or partition.leader not in answering:
                faults.append(Fault.UNAVAILABLE)
            else:
                partition.sync(now_ms)
                faults.append(fault)
        return faults

    def _group_faults(self, api: Api, groups: Sequence[str]) -> list[Fault]:
        answering, fault, denied = self._answering(), self._api_fault(api), self._stage.faults.denied_groups
        return [
            Fault.UNAVAILABLE if self._coordinator(name) not in answering else Fault.DENIED if name in denied else fault
            for name in groups
        ]

    def _coordinator(self, name: str) -> int:
        group = self._stage.simulated_groups.get(name)
        return self._stage.brokers.first_up(group.coordinators if group else tuple(self._stage.brokers.ids))

    def _answering(self) -> set[int]:
        if self._stage.faults.unreachable or self._closed:
            return set()
        return set(self._stage.brokers.up()) - self._stage.faults.silent_brokers

    def _api_fault(self, api: Api | None) -> Fault:
        if api in self._stage.faults.unsupported_apis:
            return Fault.UNSUPPORTED
        return Fault.DENIED if api in self._stage.faults.refused_apis else Fault.NONE

    def _topic_config(self, name: str) -> TopicConfig | Fault:
        if name in self._stage.faults.hidden_configs or name in self._stage.faults.denied_topics:
            return Fault.DENIED
        return self._stage.topics[name].config if name in self._stage.topics else Fault.UNAVAILABLE

    def _broker_config(self, broker: int) -> Mapping[str, str]:
        speed = self._stage.brokers.cleaners[broker].bytes_per_second
        return self._stage.brokers.settings | (
            {"log.cleaner.io.max.bytes.per.second": str(float(speed))} if speed else {}
        )


def _columns(rows: Sequence[tuple[int, ...]], count: int) -> list[Ints]:
    return list(np.array(rows, dtype=np.int64).reshape(-1, count).T.copy())
