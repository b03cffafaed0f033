"""Requests that need not be sent on every poll, spread out so that no poll is much dearer than another."""

from enum import Enum, auto

from kafka_headroom.text.units import MINUTE

EVERY_POLLS = 10
EVERY_SECONDS = 5 * MINUTE


class Task(Enum):
    CONFIGS = auto()  # also when refused requests are tried again
    MEMBERSHIPS = auto()
    OLDEST_RECORDS = auto()
    NEWEST_RECORDS = auto()
    STABLE_OFFSETS = auto()
    BROKER_CONFIGS = auto()
    CHECKPOINT = auto()  # no request, which leaves time to save the history


class Schedule:
    def __init__(self) -> None:
        self.polls = 0
        self._done: dict[Task, tuple[int, float]] = {}

    def begin_poll(self, now: float) -> set[Task]:
        """Everything on the first poll. After that configs when they are due, and one other task at most."""
        self.polls += 1
        if not self._done:
            chosen = set(Task)
        else:
            waiting = sorted(self._done, key=lambda task: (self._done[task], task.value))
            due = [task for task in waiting if self._is_due(task, now)]
            chosen = set([task for task in due if task is not Task.CONFIGS][:1]) | ({Task.CONFIGS} & set(due))
        self._done.update(dict.fromkeys(chosen, (self.polls, now)))
        return chosen

    def _is_due(self, task: Task, now: float) -> bool:
        poll, time = self._done[task]
        return self.polls - poll >= EVERY_POLLS or now - time >= EVERY_SECONDS
