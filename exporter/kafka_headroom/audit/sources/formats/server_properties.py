"""A broker's server.properties, under any file name."""

import re
from collections.abc import Iterator

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import literal_setting, without_secrets
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.model.audit.definition import BrokerDefinition, Location

_BROKER_KEY = re.compile(
    r"^[ \t]*(?:broker\.id|process\.roles|log\.dirs?|num\.partitions|default\.replication\.factor"
    r"|log\.(?:retention|roll|segment|cleanup|cleaner)\.[a-z.]+)[ \t]*[=: \t]",
    re.MULTILINE,
)
_PAIR = re.compile(r"([^=:\s]+)\s*[=:]?\s*(.*)")


def may_hold(text: str) -> bool:
    return _BROKER_KEY.search(text) is not None


def is_plain(text: str) -> bool:
    """Whether it is nothing but properties, as a log or a note that quotes some is not."""
    return may_hold(text) and not re.search(r"^(?![ \t]*+(?:[#!{]|[\w.-]++[ \t]*+=|$))", text, re.MULTILINE)


def read(text: str, path: str, context: ReadContext, first_line: int = 1) -> None:
    settings = {key: literal_setting(value, Location(path, line)) for key, value, line in _pairs(text, first_line)}
    roles = settings.get("process.roles")
    if roles and roles.value == "controller":
        return
    context.declared.brokers.append(BrokerDefinition(without_secrets(settings), Location(path, first_line)))


def as_table(text: str, path: str) -> Table:
    """Any file of properties."""
    table = Table(path)
    for key, value, line in _pairs(text, 1):
        table.put(key, value, line)
    return table


def _pairs(text: str, first_line: int) -> Iterator[tuple[str, str, int]]:
    lines = enumerate((line.strip() for line in text.split("\n")), first_line)
    for number, line in lines:
        if line.startswith(("#", "!")):
            continue
        parts = [line]
        while parts[-1].endswith("\\"):
            parts[-1:] = [parts[-1][:-1], next(lines, (0, ""))[1]]
        if pair := _PAIR.match("".join(parts)):
            yield pair[1], re.sub(r'^"(.*)"$', r"\1", pair[2]), number
