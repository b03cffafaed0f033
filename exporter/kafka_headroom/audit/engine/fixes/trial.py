"""What the checks would find on a topic once some settings were applied to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from kafka_headroom.audit.engine.check import Check
from kafka_headroom.audit.engine.runner import Runner, Verdict
from kafka_headroom.audit.engine.subjects.topics import Change, Topic
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import Impact

Fix = Mapping[str, str | None]
Found = Mapping[tuple[Check, str, Level], Verdict]


class Trial:
    """`changes` lead to the topic from its earlier states, and the fixed topic is compared with those too."""

    def __init__(self, runner: Runner, topic: Topic, changes: Sequence[Change]) -> None:
        self.topic, self._runner, self._changes = topic, runner, changes
        self._tried: dict[frozenset[tuple[str, str | None]], Found] = {}

    def found(self, fix: Fix) -> Found:
        key = frozenset(fix.items())
        if key not in self._tried:
            runner, topic = self._runner, replace(self.topic, settings=self.topic.settings.changed(fix))
            runner.found, runner.compared = [], []
            runner.topics([topic])
            runner.changes((_leading_to(topic, change) for change in self._changes), "on_change")
            verdicts = (each.verdict for each in runner.found)
            self._tried[key] = {(each.check, each.subject, each.level): each for each in verdicts}
        return self._tried[key]

    def raised(self, before: Fix, after: Fix) -> list[Verdict]:
        return [verdict for key, verdict in self.found(after).items() if key not in self.found(before)]

    def remains(self, verdict: Verdict, fix: Fix) -> bool:
        return any((verdict.check, verdict.subject, level) in self.found(fix) for level in Level)


def _leading_to(topic: Topic, change: Change) -> Change:
    """A fix may be applied at any time, so a cut is taken to delete unread records. No broker is asked."""
    impact = Impact(0, {}) if change.empty else Impact(1, {"any": 1})
    return replace(change, after=topic, measure=lambda _: impact, reported=set())
