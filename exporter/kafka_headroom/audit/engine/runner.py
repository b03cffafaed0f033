"""Runs checks on their subjects, turns problems into findings, and counts what had to be skipped."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from kafka_headroom.audit.engine.check import Check, Hook, Needs, Problem, UnusedIgnore
from kafka_headroom.audit.engine.path_rules import PathRules
from kafka_headroom.audit.engine.subjects.scope import Scope
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.topics import Broker, Change, Topic
from kafka_headroom.audit.engine.subjects.values import COUNTS, Origin, UnknownError, canonical, spelled
from kafka_headroom.errors import describe_unexpected
from kafka_headroom.model.audit.definition import Location
from kafka_headroom.model.audit.finding import Level, Skipped, Unread
from kafka_headroom.model.audit.live import LiveCluster

log = logging.getLogger(__name__)


class Verdict(NamedTuple):
    """A problem at its final level and in its final words. It holds for every topic with the same settings."""

    check: Check
    problem: Problem
    level: Level
    message: str
    subject: str


class Located(NamedTuple):
    """A verdict, with the topic and the line that it is about."""

    verdict: Verdict
    topic: Topic | None
    cluster: str | None
    location: Location | None
    anchor: Location | None  # where its topic or broker begins


class Runner:
    def __init__(self, checks: Iterable[Check], *, watching: bool = False) -> None:
        """`watching` is for a server, whose metrics leave out findings at the level info."""
        self._all = [check for check in checks if check.while_watching or not watching]
        self.found: list[Located] = []
        self.compared: list[Change] = []
        self._watching = watching
        self._skips: Counter[tuple[str, str]] = Counter()
        self._ran: set[str] = set()
        self._enabled: dict[tuple[int, Hook], list[Check]] = {}

    def fresh(self) -> "Runner":
        return Runner(self._all, watching=self._watching)

    def skipped(self) -> list[Skipped]:
        return [Skipped(check, count, reason) for (check, reason), count in sorted(self._skips.items()) if count]

    def ran_in_full(self, check: str) -> bool:
        return check in self._ran and not any(count and name == check for (name, _), count in self._skips.items())

    def skip_count(self, hook: Hook, count: int, reason: str) -> None:
        """For topics that could not be read, so that it is unknown which checks are enabled for them."""
        self._skips.update({(check.name, reason): count for check in self._all if getattr(check, hook)})

    def skip(self, topics: Sequence[Topic], reason: str, *hooks: Hook) -> None:
        for scope, count in Counter(topic.scope for topic in topics).items():
            self._skips.update({(check.name, reason): count for hook in hooks for check in self._checks(scope, hook)})

    def topics(self, topics: Sequence[Topic]) -> None:
        shared: dict[Settings, list[Verdict]] = {}
        sharing = Counter(topic.settings for topic in topics)
        for settings, count in sharing.items():
            shared[settings] = [
                _verdict(check, problem, settings.scope, settings)
                for check, problem in self._problems(settings.scope, "on_settings", settings, count=count)
            ]
        for topic in topics:
            for verdict in shared[topic.settings]:
                self._keep(verdict, topic)
            for check, problem in self._problems(topic.scope, "on_topic", topic):
                self._keep(_verdict(check, problem, topic.scope, topic.settings), topic)
        scopes = {settings.scope for settings in sharing}
        for check in dict.fromkeys(check for scope in scopes for check in self._checks(scope, "on_topics")):
            for topic, problem in check.on_topics(topics) if check.on_topics else ():
                if check in self._checks(topic.scope, "on_topics"):
                    self._keep(_verdict(check, problem, topic.scope), topic)

    def brokers(self, brokers: Iterable[Broker]) -> None:
        for broker in brokers:
            for check, problem in self._problems(broker.scope, "on_broker", broker):
                verdict, at = _verdict(check, problem, broker.scope), broker.location
                self.found.append(Located(verdict, None, broker.scope.cluster, problem.location or at, at))

    def live(self, topics: Sequence[Topic], cluster: LiveCluster) -> None:
        for topic in topics:
            for check, problem in self._problems(topic.scope, "on_live", topic.settings, topic.live, cluster):
                self._keep(_verdict(check, problem, topic.scope, topic.settings), topic)

    def changes(self, changes: Iterable[Change], *hooks: Hook) -> None:
        changes = list(changes)
        self.compared += changes
        for scope, hook in product({change.new.scope for change in changes}, hooks):
            self._checks(scope, hook)  # they count as run even if nothing has changed
        for change, hook in product((change for change in changes if not change.is_nothing), hooks):
            # What a replacement destroys is the topic of the old name.
            topic = change.before if change.destroyed and hook == "on_removal" else change.after or change.before
            for check, problem in self._problems(topic.scope, hook, change):
                if problem.keys and change.old.assumes(problem.keys[0]):
                    problem.message += " The old value is assumed, as Kafka's default."
                verdict = _verdict(check, problem, topic.scope, topic.settings)
                self._keep(verdict, topic)
                if verdict.level is not Level.INFO or not self._watching:
                    change.reported.update(problem.keys)

    def unread(self, files: Iterable[Unread], rules: PathRules) -> None:
        for file in (file for file in files if file.digest):
            scope = Scope(None, rules.at(file.location.path), {}, False, None)
            for check, problem in self._problems(scope, "on_unread", file):
                self.found.append(Located(_verdict(check, problem, scope), None, None, file.location, file.location))

    def unused_ignores(self, ignores: Sequence[UnusedIgnore], choices: Mapping[str, str]) -> Iterator[Located]:
        """These findings are returned and not kept, since no ignore may cover them."""
        for check in self._all:
            if check.on_unused_ignore and (chosen := _chosen(check, choices)) != "off":
                for ignore in ignores:
                    for problem in check.on_unused_ignore(ignore):
                        level = problem.level or (check.level if chosen == "on" else Level(chosen))
                        verdict = Verdict(check, problem, level, problem.message, ignore.label)
                        yield Located(verdict, None, None, ignore.location, None)

    def _checks(self, scope: Scope, hook: Hook) -> list[Check]:
        key = id(scope.rule), hook
        if key not in self._enabled:
            offered = (check for check in self._all if getattr(check, hook))
            self._enabled[key] = [check for check in offered if _chosen(check, scope.rule.checks) != "off"]
            self._ran.update(check.name for check in self._enabled[key])
        return self._enabled[key]

    def _problems(self, scope: Scope, hook: Hook, *subjects: object, count: int = 1) -> list[tuple[Check, Problem]]:
        """Runs each check's function. An unknown value counts as a skip, and the problems found before it are kept."""
        found = []
        for check in self._checks(scope, hook):
            try:
                for problem in getattr(check, hook)(*subjects):
                    found.append((check, problem))
            except UnknownError as unknown:
                self._skips[check.name, str(unknown)] += count
            except Exception as error:
                if not self._watching:
                    raise
                # A command must not exit 0, but a server goes on with its other checks.
                key = check.name, describe_unexpected(error)
                if key not in self._skips:
                    log.error("a check failed", extra={"check": check.name, "error": key[1]})
                self._skips[key] += count
        return found

    def _keep(self, verdict: Verdict, topic: Topic) -> None:
        problem = verdict.problem
        location = problem.location or topic.location_of(problem.keys[0] if problem.keys else None)
        self.found.append(Located(verdict, topic, topic.scope.cluster, location, topic.definition.location))


def _chosen(check: Check, choices: Mapping[str, str]) -> str:
    return choices.get(check.name, "on" if check.on_by_default else "off")


def _verdict(check: Check, problem: Problem, scope: Scope, settings: Settings | None = None) -> Verdict:
    chosen = scope.rule.checks.get(check.name, "on")
    level = (problem.level or check.level) if chosen == "on" else Level(chosen)
    sentences, subject = [problem.message], problem.subject
    for index, key in enumerate(problem.keys if settings else ()):
        assert settings
        value = settings.value(key)
        if value.text is None:
            subject = subject or key
            continue
        if index == 0:
            subject = subject or f"{key}={canonical(key, value.text)}"
            if value.origin is Origin.ASSUMED and check.needs is not Needs.CHANGE:
                level = max(level, check.level_if_assumed, key=lambda each: each.rank)
        if value.origin is Origin.DISPUTED and check.needs is not Needs.CHANGE:
            level = max(level, Level.WARNING, key=lambda each: each.rank)
        if key in COUNTS:
            if value.origin is not Origin.OWN:
                sentences.append(f"A {key} of {value.text} {value.source}.")
        elif value.origin is not Origin.OWN or (settings.live and index == 0 and check.needs is not Needs.CHANGE):
            sentences.append(f"{key}={spelled(key, value.text)} {value.source}.")
    return Verdict(check, problem, level, " ".join(sentences), subject or "")
