"""Reads the files of `audit` and their base, with the settings that the base had."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kafka_headroom.audit.engine.options import Approval
from kafka_headroom.audit.engine.path_rules import PathRules, plain_path
from kafka_headroom.audit.engine.suppression.baseline import Entry
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT
from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.cli import audit_switches as switches
from kafka_headroom.cli.source import has_source
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared


@dataclass
class Sides:
    declared: Declared
    base: Declared | None
    settings: Settings  # without the approvals that are spent
    accepted: Sequence[Entry] = ()  # the entries of the baseline that count
    unswitched: "Sides | None" = None  # the same, but with the base's switches, where the change moves one
    spent: Sequence[Approval] = ()
    warnings: list[str] = field(default_factory=list)


def read_sides(
    paths: Sequence[str], settings: Settings, accepted: Sequence[Entry], settings_from: Callable[[str], Settings]
) -> Sides:
    """`settings_from` gives the settings that this command would have with another settings file."""
    if absent := [path for path in _given_files(settings) if not Path(path).is_file()]:
        raise UserError(f"{absent[0]}: no such file of values or variables; check the path")
    if settings.base and settings.before:
        raise UserError("--base and --before each name the earlier state; give only one of them")
    if settings.base:
        return _with_base(paths, settings, accepted, settings_from)
    if settings.before:
        from kafka_headroom.audit.sources.compare import with_copy

        return Sides(*with_copy(paths, settings.before, _request(settings)), settings, accepted)
    return Sides(read_paths(paths, _request(settings)), None, settings, accepted)


def _with_base(
    paths: Sequence[str], settings: Settings, accepted: Sequence[Entry], settings_from: Callable[[str], Settings]
) -> Sides:
    from kafka_headroom.audit.sources.compare import with_revision
    from kafka_headroom.audit.sources.files.git import Revision

    if STANDARD_INPUT in paths:
        raise UserError("standard input has no history to compare with; give --before FILE, or name the files")
    with Revision(settings.base or "", paths) as revision:
        declared, base = with_revision(paths, revision, _request(settings))
        if accepted and settings.baseline:
            accepted = switches.merged_entries(accepted, settings.baseline, revision)
        sides = Sides(declared, base, settings, accepted, warnings=revision.warnings)
        if (earlier := switches.settings_at(revision, settings, settings_from)) is None:
            return sides
        sides.spent = [each for each in settings.approve if switches.is_spent(each, earlier, base, revision, settings)]
        approvals = tuple(each for each in settings.approve if each not in sides.spent)
        sides.settings = settings.model_copy(update={"approve": approvals})
        if unswitched := switches.with_switches_of(earlier, sides.settings):
            sides.unswitched = Sides(declared, base, unswitched)
            if switches.read_differently(unswitched, settings):
                sides.unswitched = Sides(*with_revision(paths, revision, _request(unswitched)), unswitched)
                _leave_to(declared, sides.unswitched.declared)
    return sides


def _leave_to(declared: Declared, as_before: Declared) -> None:
    """A new mapping or var file is how a file gets judged, so one that now gives topics is no longer unread."""
    read = {path for topic in declared.topics for path in (*topic.inputs, *(at.path for at in topic.places()))}
    as_before.changed = {path: digest for path, digest in as_before.changed.items() if path not in read}


def _given_files(settings: Settings) -> list[str]:
    return [
        *settings.values,
        *settings.var_file,
        *(path for rule in settings.paths for path in rule.values + rule.var_files),
    ]


def _request(settings: Settings) -> Request:
    rules = PathRules(settings)

    def spelled_out(deployments: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[plain_path(path) for path in files] for files in deployments if files]

    return Request(
        settings.schema_mappings(),
        values=lambda folder: spelled_out([settings.values]) or spelled_out(rules.deployments("values", folder)),
        var_files=lambda folder: (
            spelled_out([settings.var_file]) or spelled_out(rules.deployments("var_files", folder))
        ),
        renders=True,
        finds_values=not has_source(settings),  # a cluster runs one deployment, which cannot be guessed
    )
