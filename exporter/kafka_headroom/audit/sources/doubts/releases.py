"""Where helmfile, Argo CD or Flux is told to deploy a folder with topics. Without that, they may be pruned."""

import posixpath
import re
from collections.abc import Collection

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.reasons import RELEASE_GONE
from kafka_headroom.audit.sources.files.tree import folder_of, is_fixture, joined
from kafka_headroom.model.audit.definition import Doubt, Excerpt

_DEPLOYS = re.compile(r"argoproj\.io|fluxcd\.io|^releases:", re.MULTILINE)
_SOURCE = re.compile(r"""(?:- )?(?:chart|path): ["']?([\w./-]+)["']?""")


def add_releases(folders: Collection[str], context: ReadContext) -> None:
    """`folders` are charts and kustomizations. A release goes by its folder's name, so that it may move."""
    folders = [*filter(context.request.on_both_sides, folders)]  # one that goes too has findings of its own
    for path, text in context.texts.items() if folders else ():
        if not _DEPLOYS.search(text) or is_fixture(path):
            continue
        for line in context.outline(path):
            if not (line.parent and (source := _SOURCE.fullmatch(line.text))):
                continue
            entry = line if line.text.startswith("- ") else line.parent
            if any(each.text.removeprefix("- ") == "installed: false" for each in entry.block()):
                continue
            target, beside = posixpath.normpath(source[1]), joined(folder_of(path), source[1])
            # The path may start at the repository's root, above the working folder.
            if folder := next((each for each in folders if each == beside or f"/{target}".endswith(f"/{each}")), None):
                release = Excerpt(path, line.number, f"deploys {posixpath.basename(folder)}")
                context.declared.doubts.append(Doubt(path, RELEASE_GONE, frozenset([release]), only_if_lost=True))
