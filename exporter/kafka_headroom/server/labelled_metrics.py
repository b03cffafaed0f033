"""/metrics of several clusters. Each poll compresses its own series by family, and a scrape only joins them."""

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from operator import itemgetter

from kafka_headroom.metrics.families import BUILD_INFO
from kafka_headroom.metrics.series import labels
from kafka_headroom.server.deflated import Deflated, as_gzip

_HEADER = re.compile(r"^(# HELP .*\n# TYPE .*\n)", re.MULTILINE)
_OF_THE_PROCESS = (f"# HELP {BUILD_INFO.name} ", "# HELP process_")


@dataclass(frozen=True)
class LabelledMetrics:
    """One cluster's series, with the label `kafka_cluster`."""

    cluster: str
    families: Mapping[str, Deflated]  # by their HELP and TYPE lines
    made_at: float

    @classmethod
    def of(cls, cluster: str, pieces: Iterable[str]) -> "LabelledMetrics":
        """`pieces` are whole lines, and one that holds a family's header begins with a header."""
        label, families = labels(kafka_cluster=cluster), {}
        for header, found in groupby(_with_headers(pieces), itemgetter(0)):
            texts = (text for _, text in found if text)
            if not header.startswith(_OF_THE_PROCESS):
                texts = (_labelled(text, label) for text in texts)
            families[header] = Deflated.of(texts)
        return cls(cluster, families, time.monotonic())

    def ending_with(self, text: str) -> "LabelledMetrics":
        return replace(self, families={**self.families, **self.of(self.cluster, [text]).families})


def joined(clusters: Sequence[LabelledMetrics]) -> bytes:
    """Gzipped, with each family in one place. What is about the process comes from the latest poll."""
    latest = max(clusters, key=lambda each: each.made_at)
    parts = []
    for header in dict.fromkeys(header for each in clusters for header in each.families):
        sources = [latest] if header.startswith(_OF_THE_PROCESS) else clusters
        parts += [_deflated_header(header), *(each.families[header] for each in sources if header in each.families)]
    return as_gzip(parts)


def _with_headers(pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
    header = ""
    for piece in filter(None, pieces):
        if piece.startswith("#"):
            _, *parts = _HEADER.split(piece)
            yield from zip(parts[::2], parts[1::2], strict=True)
            header = parts[-2]
        else:
            yield header, piece


def _labelled(lines: str, label: str) -> str:
    """Of one family, so either all have labels or there is one line. A line break in a label's value is escaped."""
    name = re.split("[{ ]", lines[: lines.index("\n")], maxsplit=1)[0]
    if lines[len(name)] == " ":
        return f"{name}{{{label}}}{lines[len(name) :]}"
    return f"\n{lines}".replace(f"\n{name}{{", f"\n{name}{{{label},")[1:]


@cache
def _deflated_header(header: str) -> Deflated:
    return Deflated.of([header])
