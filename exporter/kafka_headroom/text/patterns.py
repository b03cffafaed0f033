"""Users' regular expressions. Python's own engine cannot be interrupted, and can take years on one like `(a+)+`."""

import math
import re
import time
from typing import TYPE_CHECKING

from kafka_headroom.errors import UserError

if TYPE_CHECKING:
    import regex

_SECONDS_FOR_A_NAME = 0.25
# One that stays just under that would still take minutes over a cluster's names, so slow matches are added up too.
_SLOW_SECONDS = 0.002
_SECONDS_FOR_SLOW_NAMES = 2
_PAUSE_SECONDS = 1  # without a slow match, after which the sum starts again


class TimedPattern:
    def __init__(self, compiled: "regex.Pattern[str]") -> None:
        self.pattern, self._compiled = compiled.pattern, compiled
        self._slow_seconds, self._last_slow = 0.0, -math.inf

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TimedPattern) and other.pattern == self.pattern

    def __hash__(self) -> int:
        return hash(self.pattern)

    def fullmatch(self, name: str, /) -> bool:
        """Raises UserError if the pattern is too slow."""
        try:
            return self._matches(name, _SLOW_SECONDS)
        except TimeoutError:
            pass
        try:
            return self._matches_slowly(name)
        except TimeoutError:
            raise UserError(
                f"the regular expression {self.pattern!r} takes too long on the name {name[:80]!r}; "
                "write it so that no text can match a repeated part in two ways, as it can in (a|aa)+"
            ) from None

    def _matches(self, name: str, seconds: float) -> bool:
        return self._compiled.fullmatch(name, concurrent=False, timeout=seconds) is not None

    def _matches_slowly(self, name: str) -> bool:
        if time.monotonic() - self._last_slow > _PAUSE_SECONDS:
            self._slow_seconds = 0
        began = time.thread_time()
        found = self._matches(name, _SECONDS_FOR_A_NAME)
        self._slow_seconds += time.thread_time() - began
        self._last_slow = time.monotonic()
        if self._slow_seconds > _SECONDS_FOR_SLOW_NAMES:
            raise TimeoutError
        return found


def compile_pattern(text: str) -> TimedPattern:
    """In Python's syntax. Raises ValueError."""
    import regex

    try:
        re.compile(text)
        return TimedPattern(regex.compile(text, regex.DOTALL))
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        hint = "; for any text write .*" if text.startswith("*") else ""
        raise ValueError(f"{text!r} is not a regular expression: {error}{hint}") from None
