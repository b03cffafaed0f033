"""Writing for people: colour and progress only on a terminal."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.text import Text

from kafka_headroom.text.printable import printable

PIPED_WIDTH = 10_000  # a pipe gets whole lines, for grep


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would exit 1, which here means findings


def console(stream: TextIO | None = None) -> Console:
    """Standard output by default. Markup is off, since names are arbitrary text: style with rich.text.Text."""
    stream = stream or sys.stdout
    terminal = stream.isatty()
    return _Console(
        file=stream,
        force_terminal=terminal,
        color_system="auto" if terminal and not os.environ.get("NO_COLOR") else None,
        width=None if terminal else PIPED_WIDTH,
        markup=False,
        emoji=False,
        highlight=False,
    )


@contextmanager
def progress(first_step: str) -> Iterator[Callable[[str], None]]:
    """A spinner on standard error that leaves nothing behind. Call what it yields with each new step."""
    errors = console(sys.stderr)
    if not errors.is_terminal or errors.is_dumb_terminal:
        yield lambda step: None
        return
    with errors.status(Text(printable(first_step)), spinner="line") as spinner:
        yield lambda step: spinner.update(Text(printable(step)))
