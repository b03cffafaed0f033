"""Brings the findings of each topic together, so that their fixes can be made to agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial

from kafka_headroom.audit.engine.check import Check
from kafka_headroom.audit.engine.fixes.agreement import agreed
from kafka_headroom.audit.engine.fixes.trial import Trial
from kafka_headroom.audit.engine.runner import Located, Runner, Verdict
from kafka_headroom.audit.engine.subjects.topics import Basis, Change, Topic
from kafka_headroom.audit.engine.subjects.values import POLICY


def with_agreeing_fixes(found: Sequence[Located], runner: Runner, checks: Iterable[Check]) -> list[Located]:
    """`runner` is the one that found them."""
    settled, scratch = list(found), runner.fresh()
    places = {check: place for place, check in enumerate(checks)}
    earlier: dict[Topic | None, list[Change]] = defaultdict(list)
    for change in runner.compared:
        earlier[change.after].append(change)
    alike: dict[Hashable, list[Verdict]] = {}
    for topic, lines in _by_topic(found):
        changes, verdicts = [*earlier.get(topic, ()), *_as_it_is(topic)], [settled[line].verdict for line in lines]
        key = _likeness(topic, changes, verdicts)
        if key not in alike:
            trial = Trial(scratch, topic, changes)
            alike[key] = agreed(trial, verdicts, lambda each: (each.level.rank, places[each.check]))
        for line, verdict in zip(lines, alike[key], strict=True):
            settled[line] = settled[line]._replace(verdict=verdict)
    return settled


def _by_topic(found: Sequence[Located]) -> Iterable[tuple[Topic, list[int]]]:
    """Drift stands between a file and the live topic, so it counts among the findings of both."""
    lines: dict[Topic, list[int]] = defaultdict(list)
    drifts: dict[str | None, list[int]] = defaultdict(list)
    for line, each in enumerate(found):
        if each.topic and each.verdict.problem.fix:
            lines[each.topic].append(line)
            if each.verdict.check.on_drift:
                drifts[each.topic.name].append(line)
    for topic, own in lines.items():
        yield topic, own + drifts.get(topic.name, []) if topic.settings.live else own


def _as_it_is(topic: Topic) -> list[Change]:
    """To fix a live topic is to change it."""
    if not (topic.settings.live and topic.live and topic.cluster):
        return []
    sample = partial(topic.cluster.sample, topic.live.name)
    return [Change(Basis.CLUSTER, topic, topic, empty=topic.live.is_empty, sample=sample)]


def _likeness(topic: Topic, changes: Sequence[Change], verdicts: Sequence[Verdict]) -> Hashable:
    """Equal for topics that get the same answer. Only a change of policy is judged by a topic's name and records."""
    own = topic if any(POLICY in each.problem.fix for each in verdicts) else topic.settings
    return (
        own,
        tuple((each.basis, each.old, each.empty, each.destroyed) for each in changes),
        tuple((each.check, each.level, each.subject, each.message, *each.problem.fix.items()) for each in verdicts),
    )
