"""Users' regular expressions. Python's own engine cannot be interrupted, and can take years on one like `(a+)+`."""

import re
from typing import TYPE_CHECKING

from kafka_headroom.errors import UserError

if TYPE_CHECKING:
    import regex

_SECONDS_FOR_A_NAME = 0.25


class TimedPattern:
    def __init__(self, compiled: "regex.Pattern[str]") -> None:
        self.pattern, self._compiled = compiled.pattern, compiled

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TimedPattern) and other.pattern == self.pattern

    def __hash__(self) -> int:
        return hash(self.pattern)

    def fullmatch(self, name: str, /) -> bool:
        """Raises UserError if the pattern is too slow."""
        try:
            return self._compiled.fullmatch(name, concurrent=False, timeout=_SECONDS_FOR_A_NAME) is not None
        except TimeoutError:
            raise UserError(
                f"the regular expression {self.pattern!r} takes too long on the name {name[:80]!r}; "
                "write it so that no text can match a repeated part in two ways, as it can in (a|aa)+"
            ) from None


def compile_pattern(text: str) -> TimedPattern:
    """In Python's syntax. Raises ValueError."""
    import regex

    try:
        re.compile(text)
        return TimedPattern(regex.compile(text, regex.DOTALL))
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        hint = "; for any text write .*" if text.startswith("*") else ""
        raise ValueError(f"{text!r} is not a regular expression: {error}{hint}") from None
