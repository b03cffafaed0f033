"""Joins the settings, the readers of topic files and the checks."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.audit import Auditor
from kafka_headroom.audit.engine.path_rules import PathRules
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import BrokerDefinition, Declared, Doubt, Location, TopicDefinition
from kafka_headroom.model.audit.finding import AuditResult, Skipped
from kafka_headroom.model.audit.live import LiveCluster
from kafka_headroom.model.names import NameFilter

log = logging.getLogger(__name__)


def auditor(settings: Settings) -> Auditor:
    return Auditor(settings, settings.owner_map(), settings.cluster, checks=CHECKS)


def selected(declared: Declared, settings: Settings) -> Declared:
    """Without what `paths`, `--cluster` and the topic filters leave out."""
    if not (settings.paths or settings.cluster or settings.topics or settings.exclude_topics):
        return declared
    rules, names = PathRules(settings), NameFilter(settings.topics, settings.exclude_topics)

    # With `clusters`, here or in the exporter, a file that names none is for each. If none does, it is only a name.
    is_for_each = settings.entry_name or settings.url or not clusters_of(declared, settings)
    unnamed = settings.cluster if is_for_each else None

    def skipped(at: Location | None, variant: str | None = None) -> bool:
        return at is not None and rules.at(at.path, variant).skip

    def kept(doubt: Doubt) -> Doubt:
        excerpts = (each for each in doubt.excerpts if not (rules.at(each.path).skip or rules.at(doubt.path).skip))
        return replace(doubt, excerpts=frozenset(excerpts))

    def wanted(topic: TopicDefinition) -> bool:
        cluster = _cluster_of(topic, rules) or unnamed
        in_cluster = settings.cluster in (None, cluster)
        return (
            in_cluster
            and not skipped(topic.location, topic.variant)
            and (topic.name is None or names.allows(topic.name))
        )

    def is_for_cluster(path: str) -> bool:
        return None in (cluster := rules.at(path).cluster, settings.cluster) or cluster == settings.cluster

    def serves(broker: BrokerDefinition) -> bool:
        cluster = _cluster_of(broker, rules)
        return not skipped(broker.location, broker.variant) and (cluster is None or settings.cluster in (None, cluster))

    return replace(
        declared,
        topics=list(filter(wanted, declared.topics)),
        brokers=list(filter(serves, declared.brokers)),
        deletions=[each for each in declared.deletions if wanted(replace(each, cluster=settings.cluster))],
        doubts=[kept(doubt) for doubt in declared.doubts if is_for_cluster(doubt.path)],
        changed={path: digest for path, digest in declared.changed.items() if not rules.at(path).skip},
        planned=[change for change in declared.planned if wanted(change.before)],
        unreadable=[entry for entry in declared.unreadable if not skipped(entry.location)],
        texts={path: text for path, text in declared.texts.items() if not rules.at(path).skip},
    )


def clusters_of(declared: Declared, settings: Settings) -> list[str]:
    rules = PathRules(settings)
    return sorted({cluster for topic in declared.topics if (cluster := _cluster_of(topic, rules))})


def require_one_cluster(declared: Declared, settings: Settings) -> None:
    if len(clusters := clusters_of(declared, settings)) > 1:
        raise UserError(
            f"the files are for {len(clusters)} clusters ({', '.join(clusters)}), and only one can be compared with"
            " these brokers; choose it with --cluster NAME"
        )


def no_topic_error(paths: Sequence[str], found: Declared, settings: Settings) -> UserError:
    """`found` is what the files declare before any is left out."""
    where = ", ".join("standard input" if path == "-" else path for path in paths[:5])
    if settings.cluster and (clusters := clusters_of(found, settings)) and settings.cluster not in clusters:
        return UserError(f"no topic in {where} is on the cluster {settings.cluster}; they name {', '.join(clusters)}")
    if found.topics:
        return UserError(f"every topic in {where} is left out by --topics, --exclude-topics or `skip` under `paths`")
    if doubt := next((doubt for doubt in found.doubts if doubt.excerpts), None):
        return UserError(f"no topic could be read in {where}; in {doubt.path}, {doubt.reason}")
    return UserError(
        f"no topic was found in {where}; check the path, render templates first, describe a schema of your own under"
        " `mappings` in the settings file, or give `audit` the flag --allow-empty"
    )


def live_auditor(settings: Settings) -> Callable[[LiveCluster], AuditResult]:
    """For a server. Files that cannot be used raise UserError now; later they only leave drift unchecked."""
    checks = auditor(settings)
    files = _DeclaredFiles(settings) if settings.declared else None

    def audit(cluster: LiveCluster) -> AuditResult:
        declared, problems = files.read_again() if files else (None, [])
        result = checks.live(cluster, declared, watching=True)
        return replace(result, skipped=[*result.skipped, *(Skipped("config-drift", 1, each) for each in problems)])

    return audit


class _DeclaredFiles:
    def __init__(self, settings: Settings) -> None:
        if "-" in settings.declared:
            raise UserError("--declared is read again and again, so it cannot be standard input; name a file or folder")
        self._settings = settings
        self._logged: list[str] = []
        if not settings.clusters:  # one of several must not keep the others from starting
            self._read()

    def read_again(self) -> tuple[Declared | None, list[str]]:
        """The files, and what is wrong with them."""
        try:
            declared = self._read()
            problems = _unreadable(declared)
        except UserError as error:
            declared, problems = None, [str(error)]
        for problem in problems:
            if problem not in self._logged:
                log.warning("drift is not checked in full: %s", problem)
        self._logged = problems
        return declared, problems

    def _read(self) -> Declared:
        from kafka_headroom.audit.sources.read import read_paths  # a server without files need not hold every reader

        found = read_paths(self._settings.declared, Request(self._settings.schema_mappings()))
        settings, named = self._settings, clusters_of(found, self._settings)
        if settings.cluster not in named and (not named or settings.entry_sets("declared")):
            settings = settings.model_copy(update={"cluster": None})  # it is only a name here
        declared = selected(found, settings)
        if not declared.topics:
            problems = _unreadable(declared)
            raise UserError(problems[0]) if problems else no_topic_error(settings.declared, found, settings)
        require_one_cluster(declared, settings)
        return declared


def _unreadable(declared: Declared) -> list[str]:
    return [f"{entry.location.path}:{entry.location.line}: {entry.message}" for entry in declared.unreadable]


def _cluster_of(definition: TopicDefinition | BrokerDefinition, rules: PathRules) -> str | None:
    path = definition.location.path if definition.location else None
    return rules.at(path, definition.variant).cluster or definition.cluster
