"""The lines, in whatever file, that set the variables which a topic reads."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, FILE, VALUES, Reference, references
from kafka_headroom.audit.sources.files.tree import folder_of, is_fixture
from kafka_headroom.audit.sources.syntax.outline import Line

# So many files set these that one counts only if something else ties it to the topic.
_COMMON = frozenset(
    "name names namespace env environment enabled create id key value type version image config spec data global"  # noqa: SIM905
    " labels annotations cluster prefix suffix stage region project replicas nameoverride fullnameoverride"
    " variable module locals inputs tfvars -var define dependency".split()
)
_HOLDS_VALUES = re.compile(r"(?i)values|^(?:set|parameters|inline|--set.*)$")
_STAYS_IN_ITS_UNIT = (".tf", ".tofu", ".tf.json", ".tpl")


class Feeders:
    """A unit is a chart or a Terraform module. What belongs to one sets nothing for another."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._paths = [path for path in context.texts if path not in context.hidden_files and not is_fixture(path)]
        self._setting = cache(self._lines_setting)
        self._by_word = cache(self._index)
        self.unit_of = cache(self._unit_of)

    def lines(self, wanted: Iterable[Reference], own: Collection[str]) -> set[Line]:
        """`own` are the files that read these. The lines that are found may read more, which is followed too."""
        units = {self.unit_of(folder_of(path)) for path in own} - {None}
        found: set[Line] = set()
        seen, pending = set(wanted), set(wanted)
        while pending:
            hits = [
                (each, line) for each in pending for line in self._setting(each) if self._reaches(line, each, units)
            ]
            tied = {*own, *(line.path for line in found), *(line.path for each, line in hits if _is_rare(each))}
            new = {
                inner
                for _, line in hits
                if line.path in tied
                or self.unit_of(folder_of(line.path)) in units
                or self._names_unit(self._context.texts[line.path], units)
                for inner in line.block()
            } - found
            found |= new
            pending = {reference for line in new for reference in references(line)} - seen
            seen |= pending
        return found

    def _reaches(self, line: Line, reference: Reference, units: Collection[str | None]) -> bool:
        unit = self.unit_of(folder_of(line.path))
        if reference[0] == "module" and line.parent and unit not in units:
            return self._names_unit(" ".join(each.text for each in line.parent.children), units)
        if reference[0] != VALUES:
            in_a_unit = line.path.endswith((*_STAYS_IN_ITS_UNIT, ".tfvars"))
            return unit in units or not in_a_unit or (unit is None and line.path.endswith(".tfvars"))
        if "/templates/" in f"/{line.path}" and unit in units:
            return False
        words = [*line.words_above, *line.words]
        outer = words[: words.index(reference[1])]
        if not outer:
            return unit is None or unit in units or line.path.endswith(".gotmpl")
        charts = {posixpath.basename(unit or "") for unit in units}
        return any(word in charts or _HOLDS_VALUES.search(word) for word in outer) or len(reference) > 2

    def _names_unit(self, text: str, units: Collection[str | None]) -> bool:
        """As a module's `source` and a release's `chart` do."""
        return any(re.search(rf"/{re.escape(posixpath.basename(unit))}\b[^/]", text) for unit in units if unit)

    def _lines_setting(self, reference: Reference) -> list[Line]:
        if reference[0] == FILE:
            named = (path for path in self._paths if posixpath.basename(path) == reference[1])
            return [line for path in named for line in self._context.outline(path)]
        keys = reference[1:] if reference[0] == VALUES else reference
        lines = []
        for depth, key in enumerate(keys, 1):
            for path in self._paths:
                if key not in self._context.texts[path] or (path.endswith(CODE_SUFFIXES) and not key.isupper()):
                    continue
                outer = {"tfvars"} if ".tfvars" in path else set()
                for line in self._by_word(path).get(key, ()):
                    # One of the outer keys counts if it takes its whole value from elsewhere.
                    whole = depth == len(keys) or (reference[0] == VALUES and _is_filled_elsewhere(line))
                    if whole and outer.union(line.words_above, line.words).issuperset(keys[:depth]):
                        lines.append(line)
        return lines

    def _index(self, path: str) -> dict[str, list[Line]]:
        index = defaultdict(list)
        for line in self._context.outline(path):
            for word in line.words:
                index[word].append(line)
        return index

    def _unit_of(self, folder: str) -> str | None:
        names = self._context.names_in(folder)
        if "Chart.yaml" in names or any(name.endswith((".tf", ".tofu", ".tf.json")) for name in names):
            return folder
        return None if posixpath.basename(folder) in (".", "..", "") else self.unit_of(folder_of(folder))


def _is_rare(reference: Reference) -> bool:
    return any(key.lower() not in _COMMON and key != VALUES and key[0] != "&" for key in reference)


def _is_filled_elsewhere(line: Line) -> bool:
    merged = (child for child in line.children if child.is_logic or child.text.startswith("<<"))
    return any(any(references(each)) for each in (line, *merged))
