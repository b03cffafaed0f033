"""What the unknown values of a topic depend on."""

import re
from collections.abc import Iterable, Set
from dataclasses import replace
from functools import cache

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.commands import is_inert, is_script
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.marks import is_harmless
from kafka_headroom.audit.sources.doubts.reasons import TERRAGRUNT, reason_for
from kafka_headroom.audit.sources.doubts.references import Reference, references
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.audit.sources.syntax.placeholders import is_placeholder
from kafka_headroom.model.audit.definition import DATA_KEYS, Doubt, Location, TopicDefinition

_NAME_KEY = re.compile(r"(?i)name|topic(?:_?name|_id)?|address|overwriteTopicName|.*external-name")
_LOOP_KEY = re.compile(r"for_each|count|loop|with_\w+|when|vars")
_LOOP_ITEM = re.compile(r"\b(?:each\.value|item)\b")
_COMPUTED = re.compile(r"\b[a-z_]+[.(\[]|![A-Z]|Fn::")


def is_unresolved(topic: TopicDefinition) -> bool:
    """Whether something is unknown that could lose data by changing."""
    if topic.creation_only == DATA_KEYS and topic.kept_on_removal:
        return False
    if topic.name is None or _is_open(topic) or (topic.conditional and not topic.addressed and topic.format != "shell"):
        return True
    if topic.partitions and topic.partitions.value is None:
        return True
    return any(setting.value is None and key in DATA_KEYS for key, setting in topic.configs.items())


def _is_open(topic: TopicDefinition) -> bool:
    return topic.configs_opaque or not (topic.configs_complete or topic.patch) or "[*]" in (topic.identity or "")


class Tracer:
    def __init__(self, context: ReadContext, feeders: Feeders) -> None:
        self._context, self._feeders = context, feeders
        self._inputs: dict[int, frozenset[str]] = {}
        self._fed = cache(self._doubts_of_feeders)
        self._logic = cache(lambda path: [line for line in context.outline(path) if line.is_logic])

    def traced(self, topic: TopicDefinition) -> TopicDefinition:
        at = topic.block or topic.location
        if not at or at.path in self._context.hidden_files or not (lines := self._lines(topic, at)):
            return topic
        reason = reason_for(at.path, self._context, self._feeders)
        # Without the lines above, so that the topic may move within its file.
        own = Doubt(at.path, reason, frozenset(line.excerpt._replace(text=line.text) for line in lines))
        wanted = frozenset(reference for line in lines for reference in references(line))
        return replace(topic, doubts=(own, *self._fed(wanted, at.path, self._frozen(topic.inputs), reason)))

    def _frozen(self, inputs: Set[str]) -> frozenset[str]:
        if id(inputs) not in self._inputs:  # all topics of a root module share theirs
            self._inputs[id(inputs)] = frozenset(inputs)
        return self._inputs[id(inputs)]

    def _doubts_of_feeders(
        self, wanted: Iterable[Reference], path: str, inputs: frozenset[str], reason: str
    ) -> list[Doubt]:
        excerpts = frozenset(line.excerpt for line in self._feeders.lines(wanted, {path, *inputs}))
        of_terragrunt = frozenset(each for each in excerpts if each.path.endswith(".hcl"))
        return [Doubt(path, reason, excerpts - of_terragrunt), Doubt(path, TERRAGRUNT, of_terragrunt)]

    def _lines(self, topic: TopicDefinition, at: Location) -> set[Line]:
        start = self._context.line_at(at)
        if start is None or topic.format == "describe-output":
            return set()
        if topic.format == "shell":  # any line of a script may decide what a command is given
            whole = is_script(at.path) or self._context.texts[at.path].startswith("#!")
            lines = self._context.outline(at.path) if whole else _step_of(start).block()
            return {line for line in lines if not is_inert(line)}
        # A resource starts with one of its keys; a block, a list item or a key of a map with a line of its own.
        is_key = not start.text.startswith("- ") and (not start.children or start.words[:1] == ["metadata"])
        body = [line for line in (start.parent if is_key and start.parent else start).block() if not is_harmless(line)]
        computed = [line for line in body if is_placeholder(line.text) or _COMPUTED.search(line.text.partition("=")[2])]
        computed += [line for line in body if "Ref" in line.text or "!" in line.text or "Fn::" in line.text]
        picked = computed if _is_open(topic) else self._for_values(topic, body)
        if any(_LOOP_ITEM.search(line.text) for line in picked):
            picked += [line for line in body if any(map(_LOOP_KEY.fullmatch, line.keys))]
        if "[*]" in (topic.identity or "") and topic.location and (call := self._context.line_at(topic.location)):
            picked += [line for line in call.children if any(map(_LOOP_KEY.fullmatch, line.keys))]
        logic = [line for line in self._logic(at.path) if not is_harmless(line)]
        return {inner for line in picked for inner in line.block()}.union(logic)

    def _for_values(self, topic: TopicDefinition, body: list[Line]) -> list[Line]:
        picked = [line for line in body if topic.name is None and any(map(_NAME_KEY.fullmatch, line.keys))]
        for key in DATA_KEYS:
            if (setting := topic.setting(key)) and setting.value is None and setting.location:
                picked += filter(None, [self._context.line_at(setting.location)])
                if body and setting.location.path != body[0].path:  # a module's argument
                    picked += [line for line in body if key[:9] in line.text]
        return picked


def _step_of(command: Line) -> Line:
    """The task, container or Makefile rule that a command belongs to."""
    above = [command, *command.above()][:-1]
    item = (line for line in above if line.text.startswith("- ") and re.match(r"- [\w.]+:", line.text))
    return next(item, above[-min(2, len(above))] if command.path.endswith(("yml", "yaml")) else above[-1])
