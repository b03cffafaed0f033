"""Keeps a change from switching off its own audit, through the settings file, a baseline or an old approval."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.engine.check import Needs
from kafka_headroom.audit.engine.options import Approval, PathRule
from kafka_headroom.audit.engine.path_rules import PathRules, matches
from kafka_headroom.audit.engine.subjects.values import canonical
from kafka_headroom.audit.engine.suppression.baseline import Entry, parse_baseline
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared
from kafka_headroom.model.audit.finding import AuditResult, Finding
from kafka_headroom.text.decoding import decode

if TYPE_CHECKING:
    from kafka_headroom.audit.sources.files.git import Revision

_SWITCHES = ("checks", "ignore", "topics", "exclude_topics", "cluster", "fail_on", "write_baseline")
_SWITCHES_OF_PATHS = {"skip", "checks", "broker_defaults"}
_READING = ("mappings", "values", "var_file")
_READING_OF_PATHS = {"values", "var_files"}


def settings_at(revision: "Revision", settings: Settings, settings_from: Callable[[str], Settings]) -> Settings | None:
    """None if the settings file is no part of the repository."""
    if settings.config is None or not revision.is_tracked(str(settings.config)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "settings.yaml"
        copy.write_bytes(revision.content(revision.earlier_path(str(settings.config))) or b"")
        try:
            return settings_from(str(copy))
        except UserError:  # it was broken, and so switched nothing off
            copy.write_bytes(b"")
            return settings_from(str(copy))


def with_switches_of(earlier: Settings, settings: Settings) -> Settings | None:
    """The settings with whatever can hide a finding as it was at the base. None if that is how they are."""
    keys, keys_of_paths = (*_SWITCHES, *_READING), _SWITCHES_OF_PATHS | _READING_OF_PATHS
    picks_cluster = settings.cluster and earlier.paths != settings.paths
    if not (picks_cluster or _differ(earlier, settings, keys, keys_of_paths)):
        return None
    # A folder that moves needs its brokers' defaults under both names.
    others = _rules(settings, set(PathRule.model_fields) - keys_of_paths | {"broker_defaults"})
    paths = earlier.paths if picks_cluster else (*others, *_rules(earlier, keys_of_paths))
    return settings.model_copy(update={key: getattr(earlier, key) for key in keys} | {"paths": paths})


def read_differently(one: Settings, other: Settings) -> bool:
    return _differ(one, other, _READING, _READING_OF_PATHS)


def _differ(one: Settings, other: Settings, keys: Sequence[str], keys_of_paths: set[str]) -> bool:
    in_paths = _rules(one, keys_of_paths) != _rules(other, keys_of_paths)
    return in_paths or any(getattr(one, key) != getattr(other, key) for key in keys)


def _rules(settings: Settings, keys: set[str]) -> list[PathRule]:
    """The entries of `paths` that have any of these keys, with no others."""

    def part(rule: PathRule) -> dict[str, Any]:
        return {key: getattr(rule, key) for key in rule.model_fields_set & {*keys, "files"}}

    return [PathRule.model_construct(**part(rule)) for rule in settings.paths if keys & rule.model_fields_set]


def _is_of_a_change(finding: Finding | Entry) -> bool:
    return finding.check in CHECKS and CHECKS[finding.check].needs is Needs.CHANGE


def with_hidden_changes(result: AuditResult, unswitched: AuditResult) -> AuditResult:
    """Adds the findings on the change that only its own edit of the settings would hide or lower."""
    hidden = {Entry.of(each): each for each in unswitched.findings if _is_of_a_change(each)}
    findings = [
        each
        for each in result.findings
        if Entry.of(each) not in hidden or each.level.rank <= hidden[Entry.of(each)].level.rank
    ]
    shown = set(map(Entry.of, findings))
    note = " This change's own edit of the settings does not count until it is merged."
    findings += [replace(each, message=each.message + note) for entry, each in hidden.items() if entry not in shown]
    unread = {
        each.location.path: each for each in (*result.unread, *(each for each in unswitched.unread if each.digest))
    }
    findings.sort(key=lambda finding: finding.level.rank)
    return replace(result, findings=findings, unread=[*unread.values()], touched=unswitched.touched)


def fails(result: AuditResult, settings: Settings, unswitched: Settings | None) -> bool:
    """A finding on the change also fails by the settings that the base had."""
    if result.reaches(settings.fail_on) and not settings.write_baseline:
        return True
    if unswitched is None or unswitched.write_baseline:
        return False
    return any(_is_of_a_change(each) and each.reaches(unswitched.fail_on) for each in result.findings)


def merged_entries(accepted: Sequence[Entry], path: Path, revision: "Revision") -> list[Entry]:
    """A baseline without the findings on a change that the change itself adds to it."""
    if not revision.is_tracked(str(path)):
        return list(accepted)
    try:
        earlier = parse_baseline(decode(revision.content(str(path)) or b""))
    except ValueError:  # it is new
        earlier = []
    return [each for each in accepted if not _is_of_a_change(each) or each in earlier]


def is_spent(approval: Approval, earlier: Settings, base: Declared, revision: "Revision", settings: Settings) -> bool:
    """Whether the base has both the approval and the change that it was given for."""
    if approval.topic is None or approval not in earlier.approve:
        return False
    topics = [
        topic
        for topic in base.topics
        if approval.topic in (topic.name, topic.identity)
        and topic.location
        and any(matches(approval.files, path) for path in (topic.location.path, topic.variant))
        and approval.cluster
        in (None, PathRules(settings).at(topic.location.path, topic.variant).cluster or topic.cluster)
    ]
    key, _, change = approval.change.partition(": ")
    values = (setting.value for topic in topics if (setting := topic.setting(key)) and setting.value)
    if change.rpartition(" -> ")[2] in (canonical(key, value) for value in values):
        return True
    paths = sorted({place.path for topic in topics for place in topic.places()})
    return revision.changed_since(approval.topic, revision.earlier_path(str(settings.config)), paths)
