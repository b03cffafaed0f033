"""The ledger's rows that may still change, and the rules for adding a range without counting anything twice."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause

MOST_RECOVERABLE = 100_000  # no more than the ledger keeps


class Place(NamedTuple):
    group: str
    topic: str
    topic_id: str
    partition: int
    generation: int  # how often the log has begun again under its old offsets, as after a wiped disk


class OpenLosses:
    def __init__(self, cluster_id: str, losses: Iterable[Loss]) -> None:
        self._cluster_id = cluster_id
        self._latest: dict[tuple[str, str], dict[Place, Loss]] = defaultdict(dict)  # of deleted ranges, by pair
        self._recoverable: dict[str, Loss] = {}
        self._changed: dict[str, Loss] = {}
        for loss in sorted(losses, key=lambda each: (each.last_seen, each.end_offset)):
            self._file(loss)
        self._added = False

    def add_deleted(
        self, place: Place, start: int, end: int, certainty: Certainty, cause: LossCause | None, wall_time: float
    ) -> int:
        """Returns how many offsets were not on record before with that certainty."""
        last = self._latest[place[:2]].get(place)
        if last and last.start_offset <= start <= last.end_offset:
            upgraded = certainty is Certainty.PROVEN and last.certainty is not certainty and start == last.start_offset
            if upgraded or (last.certainty is certainty and end > last.end_offset):
                end = max(end, last.end_offset)
                self._change(
                    replace(last, end_offset=end, certainty=certainty, cause=last.cause or cause, last_seen=wall_time)
                )
                return end - (start if upgraded else last.end_offset)
        # After a crash the remembered commits may be older than the ledger.
        start = max(start, last.end_offset) if last and last.start_offset < end else start
        if start < end:
            self._add(place, start, end, certainty, cause, "deleted", wall_time)
        return max(end - start, 0)

    def add_unread(self, place: Place, start: int, end: int, cause: LossCause | None, wall_time: float) -> bool:
        """Records that are still in the log, but that the group has jumped over or lost its place before."""
        if start >= end or self._id(place, start, "unread") in self._recoverable:
            return False
        self._add(place, start, end, Certainty.SUSPECTED, cause, "unread", wall_time)
        return True

    def add_gone(
        self, place: Place, start: int, end: int, certainty: Certainty, cause: LossCause, wall_time: float
    ) -> None:
        """Records that went from the log's end, or with their topic. The same offsets can go that way again."""
        self._add(place, start, end, certainty, cause, f"{cause.value} to {end}", wall_time)

    def recoverable(self) -> Iterator[Loss]:
        return iter(list(self._recoverable.values()))

    def follow_log_start(self, loss: Loss, log_start: int | None) -> None:
        """None: the log that held them is gone."""
        if log_start is None or log_start >= loss.end_offset:
            self._change(replace(loss, rewind_offset=None))
        elif loss.rewind_offset is not None and log_start > loss.rewind_offset:
            self._change(replace(loss, rewind_offset=log_start))

    def split(self, loss: Loss, cut: int) -> Loss:
        """The part from `cut` on has left the log, and gets a row of its own. Returns the rest."""
        tail_id = hashlib.sha256(repr((loss.id, cut)).encode()).hexdigest()[:16]
        self._change(replace(loss, id=tail_id, start_offset=cut, rewind_offset=None))
        self._change(rest := replace(loss, end_offset=cut))
        return rest

    def forget(self, pairs: Iterable[tuple[str, str]]) -> None:
        for pair in pairs:
            self._latest.pop(pair, None)

    def take_changes(self) -> tuple[list[Loss], bool]:
        """The rows that changed since the last call, and whether any of them is new."""
        changes, self._changed, self._added = (list(self._changed.values()), self._added), {}, False
        return changes

    def _add(
        self,
        place: Place,
        start: int,
        end: int,
        certainty: Certainty,
        cause: LossCause | None,
        kind: str,
        wall_time: float,
    ) -> None:
        loss_id, rewind = self._id(place, start, kind), start if kind == "unread" else None
        self._change(
            Loss(loss_id, self._cluster_id, *place[:4], start, end, certainty, cause, rewind, wall_time, wall_time)
        )
        self._added = True

    def _id(self, place: Place, start: int, kind: str) -> str:
        """The same range gets the same id in any process, so finding it again replaces its row."""
        digest = hashlib.sha256(repr((self._cluster_id, *place[:4], start, kind)).encode()).hexdigest()[:16]
        return f"{digest}-{place.generation}" if place.generation else digest

    def _change(self, loss: Loss) -> None:
        self._changed[loss.id] = loss
        self._file(loss)

    def _file(self, loss: Loss) -> None:
        generation = loss.id.partition("-")[2]
        place = Place(
            loss.group, loss.topic, loss.topic_id, loss.partition, int(generation) if generation.isdecimal() else 0
        )
        if loss.id == self._id(place, loss.start_offset, "deleted"):
            self._latest[place[:2]][place] = loss
        elif loss.rewind_offset is None:
            self._recoverable.pop(loss.id, None)
        else:
            self._recoverable[loss.id] = loss
            if len(self._recoverable) > MOST_RECOVERABLE:
                del self._recoverable[next(iter(self._recoverable))]
