"""The Sandbox protocol on the simulated cluster."""

from collections.abc import Iterator, Mapping, Sequence

from kafka_headroom.errors import UserError
from kafka_headroom.model.sandbox import (
    BrokerView,
    GroupView,
    Happening,
    LessonView,
    Overview,
    PartitionView,
    ReaderView,
    SegmentView,
    SpelledRecord,
    TopicView,
)
from kafka_headroom.simulator.cluster.partition import Partition
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.pieces import Holds, Single
from kafka_headroom.simulator.log.rules import SIMULATED
from kafka_headroom.simulator.log.segment import Segment
from kafka_headroom.simulator.scenario.specs import GroupState
from kafka_headroom.simulator.stage import Stage

RECENT_LINES = 40


class SimulatorSandbox:
    """`recent` is how many routine lines of the timeline are shown, and how many others; None for all that are kept."""

    def __init__(self, stage: Stage, recent: int | None = RECENT_LINES) -> None:
        self._stage = stage
        self._recent = recent

    def overview(self) -> Overview:
        stage = self._stage
        with stage.lock:
            topics = [
                TopicView(
                    name, len(each.partitions), each.config.values, each.config.overrides, each.producer.spec.rate
                )
                for name, each in sorted(stage.topics.items())
            ]
            groups = [
                GroupView(name, list(group.spec.topics), group.state.value, str(group.spec.speed or "unlimited"))
                for name, group in sorted(stage.simulated_groups.items())
            ]
            brokers = [
                BrokerView(broker, broker not in stage.brokers.down, cleaner.running)
                for broker, cleaner in stage.brokers.cleaners.items()
            ]
            scenario = stage.scenario
            lessons = [
                LessonView(topic, each.watch, each.why, each.prevent, each.fix.label if each.fix else None)
                for topic, each in scenario.lessons.items()
            ]
            contents = topics, groups, brokers, self._timeline(), lessons
            return Overview(scenario.name, scenario.description, stage.elapsed, *contents, sorted(SIMULATED))

    def logs(self, topic: str) -> Sequence[PartitionView]:
        with self._stage.lock:
            count = len(self._stage.topic(topic).partitions)
            return [self._partition(self._stage.partition(topic, number)) for number in range(count)]

    def stop_group(self, group: str) -> None:
        with self._stage.lock:
            self._stage.change_group(group, state=GroupState.STOPPED)

    def set_group_speed(self, group: str, speed: str) -> None:
        with self._stage.lock:
            self._stage.change_group(group, speed=speed)

    def restart_group(self, group: str) -> None:
        with self._stage.lock:
            self._stage.change_group(group, state=GroupState.RUNNING, speed=None)

    def alter_topic(self, topic: str, settings: Mapping[str, str | None]) -> None:
        with self._stage.lock:
            self._stage.alter_config(topic, settings)

    def apply_fix(self, topic: str) -> None:
        if not ((lesson := self._stage.scenario.lessons.get(topic)) and lesson.fix):
            raise UserError(f"the scenario has no fix for {topic!r}")
        with self._stage.lock:
            self._stage.play_from_now(lesson.fix.events)

    def write(self, topic: str, partition: int, key: str | None, value: str | None) -> int:
        with self._stage.lock:
            return self._stage.write(topic, [{"key": key, "value": value}], partition)[0]

    def set_broker(self, broker: int, up: bool) -> None:
        with self._stage.lock:
            (self._stage.start_broker if up else self._stage.stop_broker)(broker)

    def set_cleaner(self, running: bool, broker: int | None = None) -> None:
        with self._stage.lock:
            self._stage.set_cleaner(running, broker=broker)

    def _timeline(self) -> list[Happening]:
        shown, counts = [], {True: 0, False: 0}
        for line in reversed(self._stage.timeline()):
            counts[line.routine] += 1
            if self._recent is None or line.note or counts[line.routine] <= self._recent:
                at = (line.ms - self._stage.zero_ms) / 1000
                shown.append(Happening(at, line.message, line.routine, line.topics, line.note))
        return shown[::-1]

    def _partition(self, partition: Partition) -> PartitionView:
        log = partition.log
        return PartitionView(
            partition=partition.number,
            leader=partition.leader if partition.leader >= 0 else None,
            start_offset=log.start,
            end_offset=log.end,
            size_bytes=log.size,
            segments=[self._segment(log, index) for index in range(len(log.segments))],
            readers=[
                ReaderView(reader.group, reader.commit, reader.position, dict(reader.cache))
                for reader in sorted(partition.readers, key=lambda reader: reader.group)
                if reader.position is not None
            ],
        )

    def _segment(self, log: Log, index: int) -> SegmentView:
        segment, end = log.segments[index], log.base_after(index)
        return SegmentView(
            base_offset=segment.base,
            end_offset=end,
            records=sum(piece.records(log.start, end) for piece in segment.pieces),
            size_bytes=segment.size,
            first_seconds=self._seconds(segment.first_ms),
            largest_seconds=self._seconds(segment.max_ms),
            active=segment is log.segments[-1],
            cleaned=segment.cleaned,
            gaps=list(_gaps(segment, end)),
            spelled=[
                SpelledRecord(piece.base, piece.key, piece.value, piece.holds is Holds.MARKER)
                for piece in segment.pieces
                if isinstance(piece, Single) and piece.first_from(log.start) is not None
            ],
        )

    def _seconds(self, timestamp_ms: int) -> float | None:
        return (timestamp_ms - self._stage.zero_ms) / 1000 if timestamp_ms >= 0 else None


def _gaps(segment: Segment, end: int) -> Iterator[tuple[int, int]]:
    expected = segment.base
    for piece in segment.pieces:
        if piece.first_from(0) is not None:
            if piece.base > expected:
                yield expected, piece.base
            expected = piece.end
    if expected < end:
        yield expected, end
