"""The audit from end to end: of files, of a cluster, of both, or of settings that someone proposes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from hashlib import blake2b

from kafka_headroom.audit.engine.changes.comparisons import against_live, config_with, observed, planned
from kafka_headroom.audit.engine.changes.revision import Revision
from kafka_headroom.audit.engine.changes.touched import touched
from kafka_headroom.audit.engine.changes.unread import unread_files
from kafka_headroom.audit.engine.check import Check, Needs
from kafka_headroom.audit.engine.fixes.topics import with_agreeing_fixes
from kafka_headroom.audit.engine.inventory.declared import DeclaredInventory
from kafka_headroom.audit.engine.inventory.live import LiveInventory
from kafka_headroom.audit.engine.options import AuditOptions
from kafka_headroom.audit.engine.path_rules import PathRules
from kafka_headroom.audit.engine.runner import Located, Runner
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.audit.engine.suppression.ignores import Suppression
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.finding import AuditResult, Finding
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.model.audit.outage import Outcome
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.names import Owners

NO_CLUSTER = "no cluster given"
NO_BASE = "no base given"
NO_BASE_OR_CLUSTER = "no base or cluster given"
NOT_ASKED = (NO_CLUSTER, NO_BASE, NO_BASE_OR_CLUSTER)


@dataclass(frozen=True)
class Auditor:
    options: AuditOptions = field(default_factory=AuditOptions)
    owners: Owners = field(default_factory=Owners)
    cluster: str | None = None  # the name that files and ignores know the live cluster by
    today: date | None = None
    checks: Mapping[str, Check] = field(kw_only=True)  # by name, in the order in which they run

    def files(self, declared: Declared, base: Declared | None = None, live: LiveCluster | None = None) -> AuditResult:
        """Audits files, against a base and a cluster if given. Only the live topics that they declare are looked at."""
        rules, runner = PathRules(self.options), Runner(self.checks.values())
        cluster = self._inventory(live, rules) if live else None
        files = DeclaredInventory(declared, rules, cluster)
        runner.topics(files.topics)
        runner.brokers(files.brokers())
        if cluster:
            existing = {topic.live.name: topic.live for topic in files.topics if topic.live}
            topics = [cluster.topic(topic, topic.config) for topic in existing.values()]
            runner.live(topics, cluster.cluster)
            runner.brokers(cluster.brokers(files.topics))
            _against_cluster(runner, files.topics, cluster)
        else:
            runner.skip(files.topics, NO_CLUSTER, "on_live", "on_drift")
        revision = Revision(base, DeclaredInventory(base, rules, cluster), declared, files) if base else None
        if base and revision:
            runner.changes(revision.changes, "on_change", "on_removal")
            runner.skip_count("on_removal", len(revision.matching.in_doubt), "a file or a name could not be read")
            runner.skip_count("on_removal", len(base.unreadable), "a file could not be read at the base")
        elif cluster and not declared.planned:
            runner.skip(files.topics, NO_BASE, "on_removal")
        elif not declared.planned:
            runner.skip(files.topics, NO_BASE_OR_CLUSTER, "on_change", "on_removal")
        plan = list(planned(declared, files))
        runner.changes(plan, "on_change", "on_removal")
        runner.unread(unread := unread_files(declared, base, revision), rules)
        result = replace(self._result(runner, files.topics, declared, report_unused=True, base=base), unread=unread)
        if revision:
            return replace(result, touched=[*touched([*revision.changes, *plan], revision.unapplied, revision.added)])
        existing_now = {change.after.definition.identity for change in plan if change.after}
        created = (topic for topic in files.topics if topic.definition.identity not in existing_now)
        return replace(result, touched=[*touched(plan, (), created)]) if declared.has_plan else result

    def files_without_their_cluster(self, declared: Declared, base: Declared | None) -> AuditResult:
        """Audits the files alone, because the cluster that they were to be compared with cannot be read."""
        result = self.files(declared, base)
        reason = "the cluster could not be read"
        skipped = [replace(skip, reason=reason) if skip.reason in NOT_ASKED else skip for skip in result.skipped]
        return replace(result, skipped=skipped)

    def live(self, live: LiveCluster, declared: Declared | None = None, *, watching: bool = False) -> AuditResult:
        """Audits every topic of the cluster, and its drift from `declared`. `watching` is for a server."""
        rules, runner = PathRules(self.options), Runner(self.checks.values(), watching=watching)
        cluster = self._inventory(live, rules)
        runner.topics(cluster.topics)
        runner.brokers(cluster.brokers(cluster.topics))
        runner.live(cluster.topics, live)
        runner.changes(observed(cluster), "on_change")
        if declared is not None:
            _against_cluster(runner, DeclaredInventory(declared, rules, cluster).topics, cluster)
        return self._result(runner, cluster.topics, declared or Declared(), report_unused=not watching)

    def proposal(
        self, live: LiveCluster, name: str, changes: Mapping[str, str | None], outcome: Outcome | None = None
    ) -> Sequence[Finding]:
        """The findings on changing a live topic's settings, and on the result. None removes an override."""
        runner, cluster = Runner(self.checks.values()), self._inventory(live, PathRules(self.options))
        topic = cluster.by_name[name]
        after = cluster.topic(topic, config_with(cluster, topic.config or TopicConfig({}), changes))
        # The broker has not accepted these yet, so they are checked as a file's would be.
        after.settings = replace(after.settings, live=False)
        runner.topics([after])
        change = replace(against_live(after, topic, cluster), outcome=outcome or Outcome())
        runner.changes([change], "on_change", "on_proposal")
        return self._result(runner, [after], Declared(), report_unused=False).findings

    def _inventory(self, live: LiveCluster, rules: PathRules) -> LiveInventory:
        rule = rules.at(None)
        return LiveInventory(live, rule.model_copy(update={"cluster": self.cluster or rule.cluster}))

    def _result(
        self,
        runner: Runner,
        topics: Sequence[Topic],
        declared: Declared,
        report_unused: bool,
        base: Declared | None = None,
    ) -> AuditResult:
        suppression = Suppression(self.options, declared, self.checks, self.today or datetime.now(UTC).date(), base)
        found = _worst_of_each(runner.found)
        kept = [each for each in found if not suppression.covers(each)]
        kept = with_agreeing_fixes(kept, runner, self.checks.values())
        suppressed, skipped = len(found) - len(kept), runner.skipped()
        if report_unused:
            kept += runner.unused_ignores(list(suppression.unused(topics, runner.ran_in_full)), self.options.checks)
        definitions = [topic.definition for topic in topics]
        return AuditResult(definitions, self._findings(kept), suppressed, skipped, declared.unreadable)

    def _findings(self, found: list[Located]) -> list[Finding]:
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


def _against_cluster(runner: Runner, topics: Sequence[Topic], cluster: LiveInventory) -> None:
    runner.changes(
        (against_live(topic, topic.live, cluster) for topic in topics if topic.live), "on_change", "on_drift"
    )
    runner.skip([topic for topic in topics if not topic.live], "the topic is not on the cluster", "on_drift")


def _worst_of_each(found: list[Located]) -> list[Located]:
    """Keeps the worse finding where a change shows against both the base and the cluster, or in several variants."""
    kept: dict[object, Located] = {}
    for index, each in enumerate(found):
        verdict = each.verdict
        key: object = index
        if each.topic and each.topic.definition.variant:
            key = verdict.check, each.topic.name, each.cluster, verdict.subject, each.location
        elif each.topic and verdict.check.needs is Needs.CHANGE:
            key = verdict.check, each.topic, verdict.subject
        if key not in kept or verdict.level.rank < kept[key].verdict.level.rank:
            kept[key] = each
    return list(kept.values())
