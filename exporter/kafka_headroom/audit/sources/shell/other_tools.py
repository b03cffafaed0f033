"""The topic commands of `rpk` and `confluent`, as the options that Kafka's own tools would take."""

import re

from kafka_headroom.audit.sources.shell.expansion import Argument
from kafka_headroom.audit.sources.syntax.placeholders import MASK

_PROGRAM = re.compile(rf"(?:^|/)(?:rpk|confluent|ccloud)(?:\.exe)?$|^{MASK}$")
_ACTIONS = {"create": "--create", "alter-config": "--alter", "update": "--alter", "delete": "--delete"}
_OPTIONS = {
    **dict.fromkeys(("-p", "--partitions"), "--partitions"),
    **dict.fromkeys(("-r", "--replicas", "--replication-factor"), "--replication-factor"),
    **dict.fromkeys(("-c", "--topic-config", "-s", "--set", "--config"), "--config"),
    **dict.fromkeys(("-d", "--delete"), "--delete-config"),
}
_SWITCHES = ("--if-not-exists", "--force", "--no-confirm", "--regex", "--verbose", "-v", "--tls-enabled")
_BETWEEN_PAIRS = re.compile(r",(?=[a-z][\w.-]*=)")


def as_kafka_options(arguments: list[Argument]) -> list[tuple[int, list[Argument]]]:
    """The line and the options for each topic that the command names. Empty if it is no such command."""
    words = [argument.text for argument in arguments]
    at = next((at for at, word in enumerate(words[:-1]) if word == "topic" and words[at + 1] in _ACTIONS), None)
    program = next((each for each in reversed(arguments[:at]) if _PROGRAM.search(each.text)), None)
    if at is None or program is None or {"--dry", "--dry-run", "--help"} & set(words):
        return []
    action, is_rpk = _ACTIONS[words[at + 1]], words[at - 1] != "kafka" or "rpk" in program.text
    options = [Argument(text, program.line) for text in (action, *(["--redpanda="] if is_rpk else []))]
    names, pending = [], arguments[: at + 1 : -1]
    while pending:
        text, line = argument = pending.pop()
        flag, equals, value = text.partition("=")
        if not text.startswith("-"):
            names.append(argument)
        elif flag not in _SWITCHES and not (flag == "-r" and action == "--delete"):
            value = value if equals or not pending else pending.pop().text
            option = None if is_rpk and flag == "--config" else _OPTIONS.get(flag)  # rpk's own settings
            values = _BETWEEN_PAIRS.split(value) if option == "--config" else [value]
            options += [Argument(f"{option}={each}", line) for each in values if option]
    return [(program.line, [Argument(f"--topic={name.text}", name.line), *options]) for name in names]
