"""The records that a producer writes to one partition, with as much history as a delayed reader needs."""

from dataclasses import replace

from kafka_headroom.simulator.clients.producer import Producer
from kafka_headroom.simulator.log.flow import ONE, Flow, slope_of
from kafka_headroom.simulator.log.log import Log
from kafka_headroom.simulator.log.rules import NEVER
from kafka_headroom.simulator.scenario.fields import to_ms
from kafka_headroom.simulator.scenario.specs import Backlog, Content


class Inflow:
    def __init__(self, producer: Producer, number: int, seed: str, now_ms: int) -> None:
        self.producer = producer
        self.number = number  # the partition's
        self.seed = seed
        self.flow = Flow(now_ms, 0)
        self.flows = [self.flow]  # each lasts until the next begins
        self.until_ms = NEVER
        self._serials: dict[int | str, int] = {}  # records so far, by their producer's `keys`
        self._made_for: object = None

    def restart(self, log: Log, blockage: str | None, now_ms: int) -> str | None:
        """Begin a new flow if anything has changed. Returns why the broker refuses it, if it does."""
        spec, stretch = self.producer.spec, self.producer.stretch_at(now_ms, self.seed)
        own_clock = not log.rules.append_time
        skew_ms = to_ms(spec.timestamp_skew) if own_clock else 0
        refusal = blockage or log.rules.refusal(stretch.record_bytes, spec.keys != "none", skew_ms)
        made_for = (spec, stretch, own_clock, refusal)
        if made_for != self._made_for or self.flow.end_at(now_ms) != log.end:
            self._count_flow(now_ms)
            self._made_for, self.until_ms = made_for, stretch.until_ms
            self.flow = replace(
                self._flow_of(spec, log.end),
                since_ms=now_ms,
                level=log.end * ONE + self.flow.level_at(now_ms) % ONE,
                slope=0 if refusal else slope_of(stretch.rate * spec.weight_of(self.number)),
                record_bytes=stretch.record_bytes,
                skew_ms=skew_ms,
                grain_ms=to_ms(spec.timestamp_grain) if own_clock else 1,
                grain_origin_ms=self.producer.zero_ms,
            )
            self.flows.append(self.flow)
        return refusal if spec.rate else None

    def backlog(self, backlog: Backlog, offset: int, now_ms: int) -> Flow:
        """A flow in the past whose first record is at that offset."""
        self._count_flow(now_ms)
        oldest_ms, span_ms = now_ms - to_ms(backlog.oldest), to_ms(backlog.oldest - backlog.newest)
        spread = span_ms > 0 and backlog.count > 1
        flow = replace(
            self._flow_of(backlog, offset),
            since_ms=oldest_ms,
            level=(offset + 1) * ONE,
            slope=-(-(backlog.count - 1) * ONE // span_ms) if spread else backlog.count * ONE,
            grain_ms=1 if spread else 2,
            grain_origin_ms=oldest_ms,
        )
        self._serials[backlog.keys] = offset + backlog.count + flow.serial_shift
        return flow

    def truncate(self, offset: int, now_ms: int) -> None:
        """Rewrites the history as if nothing had arrived from that offset on. `restart` must follow."""
        ceiling, flows = offset * ONE, []
        for flow, until_ms in zip(self.flows, [*(later.since_ms for later in self.flows[1:]), now_ms], strict=True):
            if flow.level < ceiling:
                flows.append(flow)
            if flow.level_at(until_ms) >= ceiling:
                flows.append(Flow(flow.reaches(ceiling), ceiling))
        self.flows, self._made_for = flows, None
        self.flow = replace(self.flow, since_ms=now_ms, level=ceiling, slope=0)
        self._serials[self.flow.keys] = max(0, offset + self.flow.serial_shift)

    def forget_before(self, ms: int) -> None:
        while len(self.flows) > 1 and self.flows[1].since_ms <= ms:
            del self.flows[0]

    def _flow_of(self, content: Content, offset: int) -> Flow:
        return Flow(
            since_ms=0,
            level=0,
            record_bytes=content.record_bytes,
            keys=content.keys,
            tombstone_every=None if content.keys == "none" else content.tombstone_every,
            serial_shift=self._serials.get(content.keys, 0) - offset,
        )

    def _count_flow(self, now_ms: int) -> None:
        flow = self.flow
        self._serials[flow.keys] = max(self._serials.get(flow.keys, 0), flow.end_at(now_ms) + flow.serial_shift)
