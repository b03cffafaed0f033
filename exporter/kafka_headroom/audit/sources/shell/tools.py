"""What `kafka-topics` and `kafka-configs` would do with their arguments, and what KAFKA_CREATE_TOPICS asks for."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from kafka_headroom.audit.sources.settings import literal_setting, name_of
from kafka_headroom.audit.sources.shell.expansion import Argument
from kafka_headroom.audit.sources.shell.other_tools import as_kafka_options
from kafka_headroom.audit.sources.syntax.placeholders import MASK, is_placeholder
from kafka_headroom.model.audit.definition import DATA_KEYS, PARTITIONS, Location, Setting, TopicDefinition

CREATE_TOPICS = "KAFKA_CREATE_TOPICS"
_TOOL = re.compile(r"kafka-(?:topics|configs)(?:\.sh|\.bat)?$|(?:Topic|Config)Command$")
_SWITCHES = ("--create", "--alter", "--delete", "--if-not-exists", "--if-exists", "--force")
_OPTIONS = ("--topic", "--partitions", "--replication-factor", "--replica-assignment", "--config", "--add-config")
_ADDED_PAIR = re.compile(r"([^=,\s]+)\s*=\s*(\[[^\]]*\]|[^,]*)")


class Topics:
    """The topics of one script. An `--alter` is applied to the topic if the script created it."""

    def __init__(self, path: str) -> None:
        self.found: list[TopicDefinition] = []
        self.deleted: list[TopicDefinition] = []
        self._path = path
        self._latest: dict[str, int] = {}

    def apply(self, arguments: list[Argument], conditional: bool) -> None:
        if commands := as_kafka_options(arguments):
            for line, options in commands:
                self._apply_one(options, Location(self._path, line), conditional)
            return
        starts = [index for index, argument in enumerate(arguments) if _TOOL.search(argument.text[-30:])]
        # A program whose name is unknown is told by its options.
        if not starts:
            before_options = takewhile(lambda argument: not argument.text.startswith("--"), arguments)
            starts = [index for index, argument in enumerate(before_options) if MASK in argument.text][-1:]
        for start, end in pairwise([*starts, len(arguments)]):
            self._apply_one(arguments[start + 1 : end], Location(self._path, arguments[start].line), conditional)

    def _apply_one(self, arguments: list[Argument], location: Location, conditional: bool) -> None:
        options = list(_options(arguments))
        last = {name: literal_setting(value.text, Location(self._path, value.line)) for name, value in options}
        altered_entity = "--entity-type" in last and last["--entity-type"].value in ("topics", "topic")
        name = last.get("--topic") or (last.get("--entity-name") if altered_entity else None)
        if name is None or name.value == "" or len(last.keys() & {"--create", "--alter", "--delete"}) != 1:
            return
        if "--delete" in last:
            self.deleted.append(TopicDefinition(name.value, location=location, format="shell"))
            return
        unsets = {
            key.strip() for option, value in options if option == "--delete-config" for key in value.text.split(",")
        }
        configs, complete = self._configs(options)
        is_patch = "--alter" in last
        unstated = Setting(None, location) if "" in last or "--replica-assignment" in last else None
        topic = TopicDefinition(
            name=name.value,
            partitions=last.get("--partitions", unstated),
            replication_factor=last.get("--replication-factor", unstated),
            configs=configs,
            configs_complete=complete and not is_patch,
            location=location,
            format="shell",
            conditional=conditional,
            patch=is_patch,
            configs_opaque=is_patch and not (complete or configs),
            unsets=frozenset(unsets),
            creation_only=frozenset() if is_patch else DATA_KEYS,
            redpanda="--redpanda" in last,
            kept_on_removal=True,
        )
        if is_patch and not conditional and name.value in self._latest and not self._undoes(topic):
            index = self._latest[name.value]
            self.found[index] = _altered(self.found[index], topic, complete)
        elif not is_patch or configs or topic.partitions or unsets or not complete:
            if name.value and not conditional:
                self._latest[name.value] = len(self.found)
            self.found.append(topic)

    def _undoes(self, patch: TopicDefinition) -> bool:
        """Whether an earlier alter set the same limit. What that one deleted stays deleted, so both count."""
        earlier = self.found[self._latest[patch.name or ""]]
        altered = (DATA_KEYS - earlier.creation_only).intersection(earlier.configs)
        return not altered.isdisjoint([*patch.configs, *patch.unsets])

    def _configs(self, options: list[tuple[str, Argument]]) -> tuple[dict[str, Setting], bool]:
        configs, complete = {}, True
        for name, (text, line) in options:
            pairs = _ADDED_PAIR.findall(text[:10_000]) if name == "--add-config" else []
            if name == "--config" and "=" in text:
                pairs = [text.split("=", 1)]
            if name in ("", "--add-config-file") or (name in ("--config", "--add-config") and not pairs):
                complete = False
            for key, value in pairs:
                if is_placeholder(key):
                    complete = False
                else:
                    value = value.strip().removeprefix("[").removesuffix("]") if name == "--add-config" else value
                    configs[key.strip()] = literal_setting(value.strip(), Location(self._path, line))
        return configs, complete


def _options(arguments: list[Argument]) -> Iterator[tuple[str, Argument]]:
    """Each option and its value. An unknown word that could be any option has the empty name."""
    pending = [Argument(text.strip(), line) for text, line in reversed(arguments)]
    while pending:
        text, line = pending.pop()
        if not text.startswith("-"):
            if text.startswith(MASK):
                yield "", Argument(text, line)
            continue
        name, equals, value = f"--{text.lstrip('-')}".partition("=")
        # The tools take any start of an option's name that fits only one.
        fitting = [option for option in _OPTIONS if option.startswith(name)]
        name = fitting[0] if len(fitting) == 1 else name
        if not equals and name not in _SWITCHES and pending and not pending[-1].text.startswith("--"):
            value, line = pending.pop()
        yield name, Argument(value, line)


def _altered(topic: TopicDefinition, patch: TopicDefinition, complete: bool) -> TopicDefinition:
    kept = {key: setting for key, setting in topic.configs.items() if key not in patch.unsets}
    altered = {*patch.configs, *patch.unsets, *([PARTITIONS] if patch.partitions else [])}
    return replace(
        topic,
        partitions=patch.partitions if patch.partitions and patch.partitions.value else topic.partitions,
        configs=kept | dict(patch.configs),
        configs_complete=topic.configs_complete and complete,
        creation_only=topic.creation_only - altered if complete else frozenset(),
    )


def listed_topics(text: str, separator: str | None, location: Location) -> Iterator[TopicDefinition]:
    """Entries are `name:partitions:replicas:policy`, and people add `--config` options after the policy."""
    separator = "\n" if separator and "\\n" in separator else separator or ","
    text = re.sub(r"\$\{[^}]{0,500}\}", MASK, text)
    for entry in filter(None, (entry.strip().strip("\"'") for entry in text.split(separator))):
        name, *fields = (field.strip() for field in entry.split(":", 3))
        unstated = Setting(None, location) if is_placeholder(entry) and not fields else None
        counts = [literal_setting(field, location) if field else None for field in fields[:2]] + [unstated] * 2
        policy, *extras = re.split(r"\s*--config[= ]\s*", fields[2] if fields[2:] else "")
        pairs = [pair.split("=", 1) for pair in [f"cleanup.policy={policy}" if policy else "", *extras] if "=" in pair]
        yield TopicDefinition(
            name=name_of(name),
            partitions=counts[0],
            replication_factor=counts[1],
            configs={key: literal_setting(value.strip(), location) for key, value in pairs},
            configs_complete=unstated is None,
            location=location,
            format="docker-compose",
            creation_only=DATA_KEYS,
            kept_on_removal=True,
        )
