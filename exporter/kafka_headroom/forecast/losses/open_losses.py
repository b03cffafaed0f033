"""The ledger's rows that may still change, and the rules for adding a range without counting anything twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from kafka_headroom.model.forecast.loss import Certainty, Loss, Recovery

MOST_RECOVERABLE = 100_000  # no more than the ledger keeps


Pair = tuple[str, str]


class OpenLosses:
    """A row to add has no id yet. Its `generation` is how often its log has begun again under the old offsets."""

    def __init__(self, losses: Iterable[Loss]) -> None:
        # Of deleted ranges: by pair, and then by topic id, partition and generation.
        self._latest: dict[Pair, dict[tuple[str, int, int], Loss]] = defaultdict(dict)
        self._recoverable: dict[str, Loss] = {}
        self._by_pair: dict[Pair, dict[str, Loss]] = {}
        self._under_way: dict[Recovery, set[Pair]] = defaultdict(set)  # may name pairs whose rows have moved on
        self._changed: dict[str, Loss] = {}
        for loss in sorted(losses, key=lambda each: (each.last_seen, each.end_offset)):
            self._file(loss)
        self._added = False

    def add_deleted(self, loss: Loss, generation: int) -> int:
        """Returns how many offsets were not on record before with that certainty."""
        start, end, certainty = loss.start_offset, loss.end_offset, loss.certainty
        last = self._latest[loss.group, loss.topic].get((loss.topic_id, loss.partition, generation))
        if last and last.start_offset <= start <= last.end_offset:
            upgraded = certainty is Certainty.PROVEN and last.certainty is not certainty and start == last.start_offset
            if upgraded or (last.certainty is certainty and end > last.end_offset):
                self.change(
                    replace(
                        last,
                        end_offset=max(end, last.end_offset),
                        certainty=certainty,
                        cause=last.cause or loss.cause,
                        last_seen=loss.last_seen,
                        last_record_time=(loss if end > last.end_offset else last).last_record_time,
                    )
                )
                return max(end, last.end_offset) - (start if upgraded else last.end_offset)
        # After a crash the remembered commits may be older than the ledger.
        start = max(start, last.end_offset) if last and last.start_offset < end else start
        if start < end:
            self._add(replace(loss, start_offset=start), "deleted", generation)
        return max(end - start, 0)

    def add_unread(self, loss: Loss, generation: int) -> bool:
        """Records that are still in the log, but that the group has jumped over or lost its place before."""
        known = self._recoverable.get(_id(loss, "unread", generation))
        if loss.start_offset >= loss.end_offset or (known and known.recovery is not Recovery.REWOUND):
            return False
        self._add(replace(loss, rewind_offset=loss.start_offset), "unread", generation)
        return True

    def add_gone(self, loss: Loss, generation: int) -> None:
        """Records that went from the log's end, or with their topic. The same offsets can go that way again."""
        self._add(loss, f"{loss.cause} to {loss.end_offset}", generation)

    def recoverable(self) -> list[Loss]:
        return list(self._recoverable.values())

    def recoverable_of(self, pair: Pair) -> list[Loss]:
        return list(self._by_pair.get(pair, {}).values())

    def pairs_with(self, recovery: Recovery) -> set[Pair]:
        pairs = self._under_way[recovery]
        pairs -= {pair for pair in pairs if not any(loss.recovery is recovery for loss in self.recoverable_of(pair))}
        return set(pairs)

    def change(self, loss: Loss) -> Loss:
        self._changed[loss.id] = loss
        self._file(loss)
        return loss

    def split(self, loss: Loss, cut: int) -> tuple[Loss, Loss]:
        """The part from `cut` on gets a row of its own."""
        tail_id = hashlib.sha256(repr((loss.id, cut)).encode()).hexdigest()[:16]
        tail = self.change(replace(loss, id=tail_id, start_offset=cut, rewind_offset=cut))
        return self.change(replace(loss, end_offset=cut)), tail

    def forget(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            self._latest.pop(pair, None)

    def take_changes(self) -> tuple[list[Loss], bool]:
        """The rows that changed since the last call, and whether any of them is new."""
        changes, self._changed, self._added = (list(self._changed.values()), self._added), {}, False
        return changes

    def _add(self, loss: Loss, kind: str, generation: int) -> None:
        self.change(replace(loss, id=_id(loss, kind, generation)))
        self._added = True

    def _file(self, loss: Loss) -> None:
        pair, suffix = (loss.group, loss.topic), loss.id.partition("-")[2]
        generation = int(suffix) if suffix.isdecimal() else 0
        if loss.id == _id(loss, "deleted", generation):
            self._latest[pair][loss.topic_id, loss.partition, generation] = loss
        elif loss.rewind_offset is None or loss.recovery is Recovery.REREAD:
            self._close(loss)
        else:
            self._recoverable[loss.id] = self._by_pair.setdefault(pair, {})[loss.id] = loss
            if loss.recovery:
                self._under_way[loss.recovery].add(pair)
            if len(self._recoverable) > MOST_RECOVERABLE:
                self._close(next(iter(self._recoverable.values())))

    def _close(self, loss: Loss) -> None:
        if self._recoverable.pop(loss.id, None):
            del self._by_pair[pair := (loss.group, loss.topic)][loss.id]
            if not self._by_pair[pair]:
                del self._by_pair[pair]


def _id(loss: Loss, kind: str, generation: int) -> str:
    """The same range gets the same id in any process, so finding it again replaces its row."""
    place = loss.cluster_id, loss.group, loss.topic, loss.topic_id, loss.partition, loss.start_offset, kind
    digest = hashlib.sha256(repr(place).encode()).hexdigest()[:16]
    return f"{digest}-{generation}" if generation else digest
