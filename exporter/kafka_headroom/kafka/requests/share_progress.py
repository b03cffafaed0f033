"""How far a share group has got.

The start offset that Kafka stores trails the last acknowledged batch, so an idle group would seem behind for ever. The
lag that Kafka reports allows for those records, but counts from a log end that it does not reveal. If the lag is the
same before and after we read that end ourselves, the end stood still, and end - lag is exact.
"""

from collections.abc import Mapping

Seen = Mapping[tuple[str, int], tuple[int, int]]  # start offset and lag, by group and row


class ShareProgress:
    def __init__(self) -> None:
        self._last: dict[tuple[str, int], tuple[int, int]] = {}  # start offset and position

    def positions(self, before: Seen, ends: Mapping[int, int], after: Seen) -> list[int]:
        """For each entry of `before`. On a busy log, the last exact one while the start stands, else the start."""
        found = {}
        for key, (start, lag) in before.items():
            end, (last_start, position) = ends[key[1]], self._last.get(key, (start, start))
            if lag >= 0 and end >= 0 and after.get(key) == (start, lag):
                position = max(start, end - lag)
            elif last_start != start:
                position = start
            found[key] = start, position
        self._last = found
        return [position for _, position in found.values()]
