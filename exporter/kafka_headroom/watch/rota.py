"""Work that need not be done on every poll, spread out so that no poll is much dearer than another."""

from enum import Enum, auto

from kafka_headroom.text.units import MINUTE

EVERY_POLLS = 10
EVERY_SECONDS = 5 * MINUTE


class Chore(Enum):
    CONFIGS = auto()  # also when refused requests are tried again
    MEMBERSHIPS = auto()
    OLDEST_RECORDS = auto()
    NEWEST_RECORDS = auto()
    STABLE_OFFSETS = auto()
    BROKER_CONFIGS = auto()
    CHECKPOINT = auto()


class Rota:
    def __init__(self) -> None:
        self.polls = 0
        self._done: dict[Chore, tuple[int, float]] = {}

    def next_poll(self, now: float) -> set[Chore]:
        """Everything on the first poll. After that configs when they are due, and one other chore at most."""
        self.polls += 1
        if not self._done:
            chosen = set(Chore)
        else:
            waiting = sorted(self._done, key=lambda chore: (self._done[chore], chore.value))
            due = [chore for chore in waiting if self._is_due(chore, now)]
            chosen = set([chore for chore in due if chore is not Chore.CONFIGS][:1]) | ({Chore.CONFIGS} & set(due))
        self._done.update(dict.fromkeys(chosen, (self.polls, now)))
        return chosen

    def _is_due(self, chore: Chore, now: float) -> bool:
        poll, time = self._done[chore]
        return self.polls - poll >= EVERY_POLLS or now - time >= EVERY_SECONDS
