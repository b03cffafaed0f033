"""The audit from end to end: of files, of a cluster, of both, or of settings that someone proposes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import partial
from hashlib import blake2b

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.audit.engine.file_estate import FileEstate
from kafka_headroom.audit.engine.live_estate import LiveEstate
from kafka_headroom.audit.engine.matching import Matching
from kafka_headroom.audit.engine.options import AuditOptions
from kafka_headroom.audit.engine.patches import with_patches_applied
from kafka_headroom.audit.engine.path_rules import PathRules
from kafka_headroom.audit.engine.runner import Found, Runner, Verdict
from kafka_headroom.audit.engine.subjects import Basis, Change, Topic
from kafka_headroom.audit.engine.suppression import Suppression
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.finding import AuditResult, Finding, Level
from kafka_headroom.model.audit.live import Impact, LiveChange, LiveCluster, LiveTopic
from kafka_headroom.model.cluster.topic_config import Limits, Source, TopicConfig
from kafka_headroom.model.names import Owners

NO_CLUSTER = "no cluster given"
NO_BASE = "no base given"
NO_BASE_OR_CLUSTER = "no base or cluster given"
NOT_ASKED = (NO_CLUSTER, NO_BASE, NO_BASE_OR_CLUSTER)
_DRIFT, _REMOVED, _UNUSED = "config-drift", "topic-removed", "unused-ignore"


@dataclass(frozen=True)
class Auditor:
    options: AuditOptions = field(default_factory=AuditOptions)
    owners: Owners = field(default_factory=Owners)
    cluster: str | None = None  # the name that files and ignores know the live cluster by
    today: date | None = None

    def files(self, declared: Declared, base: Declared | None = None, live: LiveCluster | None = None) -> AuditResult:
        """With a cluster, only the live topics that the files declare are looked at."""
        rules, runner = PathRules(self.options), Runner()
        cluster = self._estate(live, rules) if live else None
        files = FileEstate(declared, rules, cluster)
        runner.topics(files.topics)
        runner.brokers(files.brokers())
        if cluster:
            existing = {topic.live.name: topic.live for topic in files.topics if topic.live}
            topics = [cluster.topic(topic, topic.config) for topic in existing.values()]
            runner.live(topics, cluster.cluster)
            runner.brokers(cluster.brokers(files.topics))
            _against_cluster(runner, files.topics, cluster)
        else:
            runner.skip_all("on_live", files.topics, NO_CLUSTER)
            runner.skip_all("on_change", files.topics, NO_CLUSTER, lambda check: check == _DRIFT)
        if base is not None:
            matching = Matching(FileEstate(base, rules, cluster).topics, files.topics, declared)
            runner.changes(with_patches_applied(matching.changes(), files))
            runner.skip([_REMOVED], matching.in_doubt, "a file or a name could not be read")
            runner.skip([_REMOVED], len(base.unreadable), "a file could not be read at the base")
        elif not declared.planned:
            reason = NO_BASE if cluster else NO_BASE_OR_CLUSTER
            runner.skip_all("on_change", files.topics, reason, lambda c: c == _REMOVED if cluster else c != _DRIFT)
        runner.changes(_planned(declared, files))
        return self._result(runner, files.topics, declared, report_unused=True)

    def files_without_their_cluster(self, declared: Declared, base: Declared | None) -> AuditResult:
        """When the cluster that they were to be compared with cannot be read."""
        result = self.files(declared, base)
        reason = "the cluster could not be read"
        skipped = [replace(skip, reason=reason) if skip.reason in NOT_ASKED else skip for skip in result.skipped]
        return replace(result, skipped=skipped)

    def live(self, live: LiveCluster, declared: Declared | None = None, *, watching: bool = False) -> AuditResult:
        """Every topic of the cluster, and its drift from `declared`. `watching` is for a server."""
        rules, runner = PathRules(self.options), Runner(watching=watching)
        cluster = self._estate(live, rules)
        runner.topics(cluster.topics)
        runner.brokers(cluster.brokers(cluster.topics))
        runner.live(cluster.topics, live)
        runner.changes(_observed(cluster))
        if declared is not None:
            _against_cluster(runner, FileEstate(declared, rules, cluster).topics, cluster)
        return self._result(runner, cluster.topics, declared or Declared(), report_unused=not watching)

    def proposal(self, live: LiveCluster, name: str, changes: Mapping[str, str | None]) -> Sequence[Finding]:
        """For a live topic with these settings changed (None removes an override): the change's, and the result's."""
        runner, cluster = Runner(), self._estate(live, PathRules(self.options))
        topic = cluster.by_name[name]
        after = cluster.topic(topic, _changed(cluster, topic.config or TopicConfig({}), changes))
        # The broker has not accepted these yet, so they are checked as a file's would be.
        after.settings = replace(after.settings, live=False)
        runner.topics([after])
        runner.changes([_applying(after, topic, cluster)], drift=False)
        return self._result(runner, [after], Declared(), report_unused=False).findings

    def _estate(self, live: LiveCluster, rules: PathRules) -> LiveEstate:
        rule = rules.at(None)
        return LiveEstate(live, rule.model_copy(update={"cluster": self.cluster or rule.cluster}))

    def _result(self, runner: Runner, topics: Sequence[Topic], declared: Declared, report_unused: bool) -> AuditResult:
        suppression = Suppression(self.options, declared, self.today or datetime.now(UTC).date())
        found = _worst_of_each(runner.found)
        kept = [each for each in found if not suppression.covers(each)]
        suppressed, skipped = len(found) - len(kept), runner.skipped()
        chosen = self.options.checks.get(_UNUSED, "on")
        if report_unused and chosen != "off":
            for problem in suppression.unused(topics, runner.ran_in_full):
                level = problem.level or (CHECKS[_UNUSED].level if chosen == "on" else Level(chosen))
                verdict = Verdict(CHECKS[_UNUSED], problem, level, problem.message, problem.subject or "")
                kept.append(Found(verdict, None, None, problem.location, None))
        definitions = [topic.definition for topic in topics]
        return AuditResult(definitions, self._findings(kept), suppressed, skipped, declared.unreadable)

    def _findings(self, found: list[Found]) -> list[Finding]:
        found.sort(key=lambda each: (each.location.path, each.location.line) if each.location else ("", 0))
        seen: Counter[str] = Counter()
        findings = []
        for (check, problem, level, message, subject), topic, cluster, location, _ in found:
            name, identity = (topic.name, topic.definition.identity) if topic else (None, None)
            key = repr((check.name, cluster, name or identity, subject))
            seen[key] += 1  # the same name in dev and in prod is two findings
            digest = blake2b(f"{key}{seen[key]}".encode(), digest_size=8).hexdigest()
            owner = self.owners.of_topic(name) if name else None
            findings.append(
                Finding(
                    check.name, level, name, message, problem.fix, cluster, owner, location, digest, subject, identity
                )
            )
        findings.sort(key=lambda finding: finding.level.rank)
        return findings


def _applying(after: Topic, live: LiveTopic, cluster: LiveEstate) -> Change:
    return Change(
        Basis.CLUSTER,
        cluster.topic(live, live.config),
        after,
        empty=live.end_offset is not None and live.start_offset == live.end_offset,
        measure=partial(cluster.cluster.impact, live.name),
        sample=partial(cluster.cluster.sample, live.name),
    )


def _against_cluster(runner: Runner, topics: Sequence[Topic], cluster: LiveEstate) -> None:
    runner.changes(_applying(topic, topic.live, cluster) for topic in topics if topic.live)
    absent = [topic for topic in topics if not topic.live]
    runner.skip_all("on_change", absent, "the topic is not on the cluster", lambda check: check == _DRIFT)


def _planned(declared: Declared, files: FileEstate) -> Iterator[Change]:
    for plan in declared.planned:
        after = files.topic(plan.after) if plan.after else None
        yield Change(Basis.REVISION, files.topic(plan.before), after, plan.destroyed)


def _observed(cluster: LiveEstate) -> Iterator[Change]:
    for topic in cluster.topics:
        if topic.live and (seen := topic.live.change):
            yield Change(
                Basis.OBSERVED,
                cluster.topic(topic.live, seen.before),
                topic,
                empty=seen.was_empty,
                measure=partial(_as_it_stood, seen),
                sample=partial(cluster.cluster.sample, topic.live.name),
            )


def _as_it_stood(change: LiveChange, limits: Limits) -> Impact | None:
    return change.impact


def _changed(cluster: LiveEstate, config: TopicConfig, changes: Mapping[str, str | None]) -> TopicConfig:
    values, sources = dict(config.values), dict(config.sources)
    for key, text in changes.items():
        sources[key] = Source.BROKER if text is None else Source.TOPIC
        if text is None and (inherited := cluster.without_override(config, key)):
            text = inherited.text
        if text is None:
            values.pop(key, None)
        else:
            values[key] = text
    return TopicConfig(values, sources)


def _worst_of_each(found: list[Found]) -> list[Found]:
    """A change that shows against both the base and the cluster is one finding."""
    kept: dict[object, Found] = {}
    for index, each in enumerate(found):
        verdict = each.verdict
        key = (verdict.check, each.topic, verdict.subject) if verdict.check.needs is Needs.CHANGE else index
        if key not in kept or verdict.level.rank < kept[key].verdict.level.rank:
            kept[key] = each
    return list(kept.values())
