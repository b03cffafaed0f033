"""Reads the files of `audit` and their base, with the settings that the base had."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kafka_headroom.audit.engine.options import Approval, PathRule
from kafka_headroom.audit.engine.path_rules import PathRules, matches, plain_path
from kafka_headroom.audit.engine.subjects.values import canonical
from kafka_headroom.audit.sources.files.tree import STANDARD_INPUT
from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.cli.source import has_source
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.audit.definition import Declared

if TYPE_CHECKING:
    from kafka_headroom.audit.sources.files.git import Revision


@dataclass
class Sides:
    declared: Declared
    base: Declared | None
    settings: Settings  # without the approvals that are spent
    unswitched: Settings | None = None  # the same, but with the base's switches, where the change moves one
    spent: Sequence[Approval] = ()
    warnings: list[str] = field(default_factory=list)


def read_sides(paths: Sequence[str], settings: Settings, settings_from: Callable[[str], Settings]) -> Sides:
    """`settings_from` gives the settings that this command would have with another settings file."""
    if not (settings.base or settings.before):
        return Sides(read_paths(paths, _request(settings)), None, settings)
    from kafka_headroom.audit.sources import compare
    from kafka_headroom.audit.sources.files.git import Revision

    if settings.before:
        return Sides(*compare.with_copy(paths, settings.before, _request(settings)), settings)
    if STANDARD_INPUT in paths:
        raise UserError("standard input has no history to compare with; give --before FILE, or name the files")
    with Revision(settings.base or "", paths) as revision:
        earlier = _settings_at(revision, settings, settings_from)
        # A mapping that the change drops would hide its topics on both sides.
        mapped = {each.files for each in settings.mappings}
        mappings = (*settings.mappings, *(each for each in (earlier or settings).mappings if each.files not in mapped))
        declared, base = compare.with_revision(
            paths, revision, _request(settings.model_copy(update={"mappings": mappings}))
        )
        sides = Sides(declared, base, settings, warnings=revision.warnings)
        if earlier is None:
            return sides
        sides.spent = [each for each in settings.approve if _is_spent(each, earlier, base, revision, settings)]
    sides.settings = settings.model_copy(
        update={"approve": tuple(each for each in settings.approve if each not in sides.spent)}
    )
    return replace(sides, unswitched=_with_switches_of(earlier, sides.settings))


def _request(settings: Settings) -> Request:
    rules = PathRules(settings)
    for path in (
        *settings.values,
        *settings.var_file,
        *(each for rule in settings.paths for each in rule.values + rule.var_files),
    ):
        if not Path(path).is_file():
            raise UserError(f"{path}: no such file of values or variables; check the path")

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


def _settings_at(revision: "Revision", settings: Settings, settings_from: Callable[[str], Settings]) -> Settings | None:
    """None if the settings file is no part of the repository."""
    if settings.config is None or not revision.is_tracked(str(settings.config)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "settings.yaml"
        copy.write_bytes(revision.content(str(settings.config)) or b"")
        try:
            return settings_from(str(copy))
        except UserError:  # it was broken, and so switched nothing off
            copy.write_bytes(b"")
            return settings_from(str(copy))


def _with_switches_of(earlier: Settings, settings: Settings) -> Settings | None:
    """The settings with whatever can hide a finding as it was at the base. None if that is how they are."""
    switches = {"skip", "checks"}
    same_keys = ("checks", "ignore", "topics", "exclude_topics", "cluster", "fail_on")

    def rules(source: Settings, keep: bool) -> list[PathRule]:
        def part(rule: PathRule) -> dict[str, Any]:
            return {
                key: getattr(rule, key) for key in rule.model_fields_set if (key in switches) == keep or key == "files"
            }

        return [
            PathRule.model_construct(**part(rule))
            for rule in source.paths
            if not keep or switches & rule.model_fields_set
        ]

    picks_cluster = settings.cluster and earlier.paths != settings.paths
    if (
        not picks_cluster
        and rules(earlier, True) == rules(settings, True)
        and all(getattr(earlier, key) == getattr(settings, key) for key in same_keys)
    ):
        return None
    paths = earlier.paths if picks_cluster else (*rules(settings, False), *rules(earlier, True))
    return settings.model_copy(update={key: getattr(earlier, key) for key in same_keys} | {"paths": paths})


def _is_spent(approval: Approval, earlier: Settings, base: Declared, revision: "Revision", settings: Settings) -> bool:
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
    return revision.changed_since(approval.topic, str(settings.config), paths)
