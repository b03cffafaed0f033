"""Commands and KAFKA_CREATE_TOPICS in compose files, Kubernetes workloads and CI jobs."""

import re
import shlex

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.settings import has_keys
from kafka_headroom.audit.sources.shell import script
from kafka_headroom.audit.sources.shell.tools import CREATE_TOPICS, listed_topics
from kafka_headroom.audit.sources.syntax.values import Table, Value, tables_in, text_of
from kafka_headroom.model.audit.definition import Location

_RUNS = re.compile(r"command|args|entrypoint|script|cmd|shell|^run$|^exec$|\.sh$|^content$|^test$", re.IGNORECASE)

may_hold = script.may_hold


def declares_topics(text: str) -> bool:
    creates = CREATE_TOPICS in text or ("kafka-topics" in text and "--create" in text)
    return creates and (has_keys(text, "services") or has_keys(text, "apiVersion"))


def read(document: Value, context: ReadContext) -> None:
    seen: set[Location] = set()  # services often share one definition through an anchor
    for table in tables_in(document):
        _read_environment(table, context)
        for key in filter(_RUNS.search, table):
            if (place := table.where(key)) not in seen:
                seen.add(place)
                _read_command(table[key], place, context)


def _read_command(value: Value, place: Location, context: ReadContext) -> None:
    words = [text_of(item) or "$UNKNOWN" for item in value] if isinstance(value, list) else [text_of(value) or ""]
    # A list holds either lines, or arguments for a program that may be the image's own.
    text = (
        f"$PROGRAM {shlex.join(words)}"
        if {"--create", "--alter", "--delete", "topic"} & set(words)
        else "\n".join(words)
    )
    if script.may_hold(text):
        script.read(text.replace("$$", "$"), place.path, context, place.line)


def _read_environment(table: Table, context: ReadContext) -> None:
    variables = {key: (table.text(key), table.where(key)) for key in table if key.startswith(CREATE_TOPICS)}
    for key in ("environment", "env"):
        items = table.get(key)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, Table) and (item.text("name") or "").startswith(CREATE_TOPICS):
                variables[item.text("name") or ""] = (item.text("value"), item.where("value"))
            elif isinstance(item, str) and item.startswith(CREATE_TOPICS):
                name, _, value = item.partition("=")
                variables[name] = (value, context.find(f"{name}=", table.where(key)))
    text, place = variables.get(CREATE_TOPICS, (None, None))
    if text and place:
        separator, _ = variables.get(f"{CREATE_TOPICS}_SEPARATOR", (None, None))
        context.declared.topics += listed_topics(text, separator, place)
