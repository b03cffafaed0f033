"""Telling a Kustomize patch from a whole resource, which only the kustomization beside or above it can do."""

from contextlib import suppress

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of, joined
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents

FILE_NAMES = frozenset({"kustomization.yaml", "kustomization.yml", "Kustomization"})
_LEVELS_SEARCHED = 4


def is_patch(path: str, context: ReadContext) -> bool:
    folder = folder_of(path)
    if folder not in context.patches:
        above = (joined(folder, "../" * level) for level in range(_LEVELS_SEARCHED))
        real = {context.files.real(patch) for parent in above for patch in _patches_of(parent, context)}
        context.patches[folder] = frozenset(real)
    return bool(context.patches[folder]) and context.files.real(path) in context.patches[folder]


def _patches_of(folder: str, context: ReadContext) -> list[str]:
    paths = []
    for name in FILE_NAMES & context.names_in(folder):
        with suppress(UnreadableError):
            for document in parse_documents(context.neighbour(joined(folder, name)) or "", name):
                for key in ("patches", "patchesStrategicMerge"):
                    patches = document.get(key) if isinstance(document, Table) else None
                    for patch in patches if isinstance(patches, list) else ():
                        path = patch.get("path") if isinstance(patch, Table) else patch
                        if isinstance(path, str) and path.isprintable():
                            paths.append(joined(folder, path))
    return paths
