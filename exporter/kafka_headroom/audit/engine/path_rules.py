"""Which of the settings file's `paths` apply to a file, merged into one rule."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from kafka_headroom.audit.engine.options import AuditOptions, PathRule

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def plain_path(path: str) -> str:
    """Without `./` and `..`, and relative to the working directory if it lies below it."""
    plain = os.path.normpath(path).replace(os.sep, "/")
    return plain.removeprefix(Path.cwd().as_posix() + "/") if plain.startswith("/") else plain


def folder_of(path: str) -> str:
    return plain_path(path).rpartition("/")[0]


@cache
def _pattern(glob: str) -> re.Pattern[str]:
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", plain_path(glob))
    body = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    return re.compile(".*" if glob in (".", "./") else f"(?:.*/)?{body}(?:/.*)?", re.DOTALL)


def matches(globs: Sequence[str], path: str | None) -> bool:
    """A glob may match the file or any folder above it, at any depth. No globs match everything."""
    return not globs or (path is not None and any(_pattern(glob).fullmatch(plain_path(path)) for glob in globs))


class PathRules:
    def __init__(self, options: AuditOptions) -> None:
        self._rules = options.paths
        self._everywhere = PathRule().model_copy(
            update={"roles": options.roles, "checks": options.checks, "policy": options.policy}
        )
        self._merged: dict[tuple[int, ...], PathRule] = {}

    def at(self, path: str | None, variant: str | None = None) -> PathRule:
        """The merged rule for a file, shared by all that the same rules match. None stands for a live topic.

        A rule also matches a topic through the values, var file or kustomization that it is a `variant` of.
        """
        paths = (path, variant) if variant else (path,)
        matching = tuple(at for at, rule in enumerate(self._rules) if any(matches(rule.files, each) for each in paths))
        if matching not in self._merged:
            merged = self._everywhere
            for index in matching:
                merged = _overlaid(merged, self._rules[index])
            self._merged[matching] = merged
        return self._merged[matching]

    def deployments(self, key: Literal["values", "var_files"], folder: str) -> list[tuple[str, ...]]:
        """Each rule that gives files to a chart or a root module stands for one deployment of it."""
        return [files for rule in self._rules if (files := getattr(rule, key)) and matches(rule.files, folder)]


def _overlaid(under: PathRule, over: PathRule) -> PathRule:
    update = {name: getattr(over, name) for name in over.model_fields_set}
    update["broker_defaults"] = under.broker_defaults | over.broker_defaults
    update["checks"] = under.checks | over.checks
    update["extra_settings"] = under.extra_settings + over.extra_settings
    # The first role that matches wins, so those of the later rule go in front.
    update["roles"] = {role: over.roles.get(role, ()) + under.roles.get(role, ()) for role in over.roles | under.roles}
    stated = {name: getattr(over.policy, name) for name in over.policy.model_fields_set}
    update["policy"] = under.policy.model_copy(update=stated)
    return under.model_copy(update=update)
