"""Signs that a line runs a tool which changes topics, where the command could not be followed."""

import re

from kafka_headroom.audit.sources.syntax.outline import Line

_SCRIPT = re.compile(r"\.(?:sh|bash|zsh|ksh|bat|cmd|ps1)(?:\.(?:j2|jinja2?|tpl|tmpl|tftpl|gotmpl|template|erb|in))?$")
_TOOL = re.compile(r"kafka-(?:topics|configs|delete-records)|\brpk\b.* topic |\b(?:confluent|ccloud) kafka topic ")
_ACTION = re.compile(r"(?i)(?:--| topic )(?:create|alter|delete|update|trim|add-partitions)|offset-json-file")
# Tools whose options have no reader. Only their commands that can lose data are listed.
_UNREAD_COMMAND = re.compile(
    r"(?i)\b(?:kafkactl|kafkacli|kaf|kcl|topicctl|jikkou|conduktor|avn|aws kafka|managed-kafka|databases)\b.{0,200}"
    r"\b(?:(?:delete|alter|update|purge)[ -](?:kafka)?topic|topics?[ -](?:delete|alter|update|set-config|trim|purge))"
    r"|\b(?:kubectl|oc)\b.{0,200} (?:delete|patch) (?:\S+ ){0,4}(?:kafkatopics?|kt)\b(?!.*finalizers)"
    r"|\bcurl\b(?=.*\b(?:DELETE|PUT|PATCH)\b|.*configs:alter).*(?:clusters|kafka).{0,200}/topics/"
    r"|\brpk\b.{0,200} config set \S*(?:retention|cleanup)"
    r"|^DROP (?:STREAM|TABLE) .* DELETE TOPIC"
)
_INERT = re.compile(r"(?:- )?@?(?:echo|printf|log|print|Write-Host|sleep|mkdir|set [-+]\w+)\b[^|;&>]*$")


def is_script(path: str) -> bool:
    return _SCRIPT.search(path) is not None


def may_have_commands(text: str) -> bool:
    return _TOOL.search(text) is not None


def is_inert(line: Line) -> bool:
    """Whether a line of a script can have no effect on what another command does."""
    return _INERT.match(line.text) is not None


def is_command(line: Line) -> bool:
    """Whether it runs one of the tools that have a reader. In YAML and in code the options may be on other lines."""
    if not _TOOL.search(line.text) or is_inert(line):
        return False
    around = line if is_script(line.path) or not (line.parent and line.parent.text) else line.parent
    text = " ".join(each.text for each in around.block())
    return bool(_ACTION.search(text) and re.search(r"(?<!kafka-)topic|retention|offset-json", text))


def is_unread_command(line: Line) -> bool:
    return _UNREAD_COMMAND.search(line.text[:2000]) is not None and not is_inert(line)
