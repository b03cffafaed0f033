"""`key=value` files, as Java's Kafka tools and kcat read them. No error quotes a line: any may hold a secret."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kafka_headroom.errors import UserError
from kafka_headroom.text.decoding import decode

# Java also takes a space for the `=`. Asking for a dot then keeps a stray password from passing as a key.
_ENTRY = re.compile(r"([\w.-]+)\s*[=:]\s*(.*)|([\w-]+\.[\w.-]+)\s+(.*)", re.DOTALL)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "f": "\f"}


@dataclass(frozen=True)
class Entry:
    key: str
    value: str = field(repr=False)
    where: str  # file and line


def parse_entries(data: bytes, name: str) -> list[Entry]:
    """Values keep their backslashes; see `unescape`."""
    text = decode(data)
    if "\0" in text or text.lstrip().startswith(("-----BEGIN", "{")):
        raise UserError(f"{name}: not a properties file; expected lines such as security.protocol=SASL_SSL")
    entries = []
    for number, line in _logical_lines(text):
        if not (match := _ENTRY.fullmatch(line)):
            raise UserError(
                f"{name}:{number}: expected key=value; if the value before goes on here, end its line with a backslash"
            )
        entries.append(Entry(match[1] or match[3], (match[2] or match[4] or "").strip(), f"{name}:{number}"))
    return entries


def unescape(value: str) -> str:
    def replace(match: re.Match[str]) -> str:
        code = match[1]
        return chr(int(code[1:], 16)) if len(code) == 5 else _CONTROLS.get(code, code)

    # Java writes a character past U+FFFF as two escapes.
    return _ESCAPE.sub(replace, value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    first, pending = 0, ""
    for number, physical in enumerate([*text.split("\n"), ""], 1):
        line = physical.strip()
        if not pending:
            if not line or line.startswith(("#", "!")):
                continue
            first = number
        if (len(line) - len(line.rstrip("\\"))) % 2:
            pending += line[:-1]
        else:
            yield first, pending + line
            pending = ""
