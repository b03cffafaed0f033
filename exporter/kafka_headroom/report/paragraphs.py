"""Running text: wrapped on a terminal, one line to a paragraph in a pipe."""

import textwrap

from rich.console import Console
from rich.text import Text

from kafka_headroom.text.printable import printable

_WIDEST = 110


def heading(out: Console, text: str) -> None:
    out.print()
    out.print(Text(printable(text), style="bold"), soft_wrap=True)


def paragraph(out: Console, text: str, lead: str = "  ", style: str = "") -> None:
    """Later lines are indented as far as `lead` is long."""
    text = printable(text)
    width = max(20, min(out.width, _WIDEST) - len(lead))
    lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False) if out.is_terminal else [text]
    out.print(Text(lead + ("\n" + " " * len(lead)).join(lines), style=style), soft_wrap=True)


def command_line(out: Console, command: str, lead: str = "  ") -> None:
    """Never wrapped, so that it can be copied."""
    out.print(Text(lead + printable(command), style="cyan"), soft_wrap=True)
