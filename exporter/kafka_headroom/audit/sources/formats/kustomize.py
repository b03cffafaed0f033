"""Telling a Kustomize patch from a whole resource, which only the kustomization beside or above it can do."""

from contextlib import suppress

from kafka_headroom.audit.sources.files import folder_of, joined
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.reading import Reading
from kafka_headroom.audit.sources.values import Table
from kafka_headroom.audit.sources.yaml_parser import parse_documents

_FILE_NAMES = frozenset({"kustomization.yaml", "kustomization.yml", "Kustomization"})
_LEVELS_SEARCHED = 4


def is_patch(path: str, reading: Reading) -> bool:
    folder = folder_of(path)
    if folder not in reading.patches:
        above = (joined(folder, "../" * level) for level in range(_LEVELS_SEARCHED))
        real = {reading.files.real(patch) for parent in above for patch in _patches_of(parent, reading)}
        reading.patches[folder] = frozenset(real)
    return bool(reading.patches[folder]) and reading.files.real(path) in reading.patches[folder]


def _patches_of(folder: str, reading: Reading) -> list[str]:
    paths = []
    for name in _FILE_NAMES & reading.names_in(folder):
        with suppress(UnreadableError):
            for document in parse_documents(reading.neighbour(joined(folder, name)) or "", name):
                for key in ("patches", "patchesStrategicMerge"):
                    patches = document.get(key) if isinstance(document, Table) else None
                    for patch in patches if isinstance(patches, list) else ():
                        path = patch.get("path") if isinstance(patch, Table) else patch
                        if isinstance(path, str) and path.isprintable():
                            paths.append(joined(folder, path))
    return paths
