"""A Structured Streaming query's positions, from its checkpoint.

Spark writes offsets/N before it runs batch N, and commits/N after. So offsets/N of the last commit is where it stands.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from kafka_headroom.model.reader import ReaderState, SourceError
from kafka_headroom.readers.access import read_file
from kafka_headroom.readers.positions import POSITIONS

_SOURCE_ID = re.compile(r"^[^{]*:(?=\{)")  # in version 2


def read_checkpoint(folder: Path) -> ReaderState:
    if not {"metadata", "offsets", "sources"}.intersection(names := _names(folder)):
        raise SourceError(f"{folder} is not a checkpoint of Spark; give the query's checkpointLocation")
    if batches := _numbered(folder / "commits") if "commits" in names else []:
        lines = _lines(batch := folder / "offsets" / batches[-1])[1:]  # the first has the batch's settings
    else:  # no batch has ended, so it stands where its sources began
        sources = [folder / "sources" / name for name in _numbered(folder / "sources")] if "sources" in names else []
        lines = [line for each in sources if "0" in _names(each) for line in _lines(each / "0")]
        batch = folder / "sources"
    positions = _earliest((_SOURCE_ID.sub("", line) for line in lines), batch)
    if lines and not positions:
        raise SourceError(f"{batch} has no offsets of Kafka")
    return ReaderState(positions)


def _names(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except OSError as error:
        raise SourceError(f"cannot read {folder}: {error.strerror}") from None


def _numbered(folder: Path) -> list[str]:
    """Checksums and files that are being written lie beside them."""
    return sorted((name for name in _names(folder) if name.isascii() and name.isdecimal()), key=int)


def _lines(path: Path) -> list[str]:
    """Those after the version. A source's first offsets begin with a zero byte."""
    version, *lines = read_file(path, skipping=b"\0").split("\n")
    if version not in ("v1", "v2"):
        raise SourceError(f"{path} is not in version 1 or 2 of Spark's format")
    return lines


def _earliest(lines: Iterable[str], path: Path) -> dict[str, dict[int, int]]:
    """One line for each source. Two may read the same partition."""
    positions: dict[str, dict[int, int]] = {}
    for line in lines:
        try:
            found = POSITIONS.validate_json(line)
        except ValidationError as error:
            if line.startswith("{") and error.errors()[0]["type"] == "json_invalid":
                raise SourceError(f"{path} is cut short") from None
            continue  # another kind of source, or one without offsets yet
        for topic, offsets in found.items():
            known = positions.setdefault(topic, {})
            known |= {partition: min(at, known.get(partition, at)) for partition, at in offsets.items()}
    return positions
