"""Asks a reader's source for its positions in the background, so that a slow one delays no poll."""

import threading
import time

from kafka_headroom.errors import describe_unexpected
from kafka_headroom.model.reader import Reader, ReaderState, SourceError

PROMPT = 0.3  # seconds: a poll waits this long for a source that has been answering so soon


class Source:
    """One request is under way at a time."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._last: ReaderState | str = "its source has not answered yet"
        self._asked_at, self._prompt, self._answered = 0.0, True, threading.Event()
        self._answered.set()

    def ask(self) -> None:
        if self._answered.is_set():
            self._asked_at = time.monotonic()
            self._answered.clear()
            threading.Thread(target=self._read, name="reader", daemon=True).start()

    def answer(self, *, patient: bool) -> ReaderState | str:
        """The latest, or why there is none. It may be the answer to the last poll's question."""
        wait = self._reader.timeout if patient else PROMPT if self._prompt else 0
        if self._answered.wait(self._asked_at + wait - time.monotonic()):
            return self._last
        overdue = time.monotonic() - self._asked_at >= self._reader.timeout
        return "its source did not answer in time" if overdue else self._last

    def _read(self) -> None:
        assert self._reader.read
        try:
            state = self._reader.read()
            answer = state if any(state.positions.values()) else "its source has no position yet"
        except SourceError as error:
            answer = str(error)
        except Exception as error:
            answer = describe_unexpected(error)
        took = time.monotonic() - self._asked_at
        self._last = (
            answer if took < self._reader.timeout or isinstance(answer, str) else "its source answered too late"
        )
        self._prompt = took < PROMPT
        self._answered.set()
