"""The lines, in whatever file, that set the variables which a topic reads."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cache, cached_property

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, FILE, VALUES, Reference, references
from kafka_headroom.audit.sources.files.tree import folder_of, is_fixture, is_within, joined
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import Excerpt

Units = frozenset[str]

# So many files set these that one counts only if something else ties it to the topic.
_COMMON = frozenset(
    "name names namespace env environment enabled create id key value type version image config spec data global"  # noqa: SIM905
    " labels annotations cluster prefix suffix stage region project replicas nameoverride fullnameoverride"
    " variable module locals inputs tfvars -var define dependency".split()
)
_HOLDS_VALUES = re.compile(r"(?i)values|^(?:set|parameters|inline|--set.*)$")
_CHOOSES_FILES = re.compile(r"(?i)values[:=]|values?_?files|var[-_]files?|helm\b.* (?:-f|--values)[ =]")
_CHART_NAME = re.compile(r"""(?m)^name: *["']?([\w.-]+)""")
_TOP_KEY = re.compile(r"(?m)^([\w.-]+):")
_VARIABLE = re.compile(r'(?m)^variable "?([\w-]+)')
_ASSIGNED = re.compile(r"(?m)^([\w-]+) *=")
_WORKFLOW = re.compile(r"(?:^|/)\.(?:github/|gitlab-ci|circleci/)")
_OUR_OWN = re.compile(r"kafka-headroom|^ \([^)]*\) (?:paths|values|var_file):")
_STAYS_IN_ITS_UNIT = (".tf", ".tofu", ".tf.json", ".tpl")


class Feeders:
    """A unit is a chart or a Terraform module. What belongs to one sets nothing for another."""

    def __init__(self, context: ReadContext) -> None:
        self._context = context
        self._paths = [path for path in context.texts if path not in context.hidden_files and not is_fixture(path)]
        self._setting = cache(self._lines_setting)
        self._by_word = cache(self._index)
        self._deploys = cache(self._find_deploys)
        self._is_for = cache(self._find_is_for)
        self.unit_of = cache(self._unit_of)

    def lines(self, wanted: Iterable[Reference], own: Collection[str]) -> set[Line]:
        """`own` are the files that read these. The lines that are found may read more, which is followed too."""
        readers = frozenset(filter(None, (self.unit_of(folder_of(path)) for path in own)))
        found: dict[Line, Units] = {}
        pending = {(reference, readers) for reference in wanted}
        seen = set(pending)
        while pending:
            hits = [
                (line, reference, units)
                for reference, units in pending
                for line in self._setting(reference)
                if self._reaches(line, reference, units)
            ]
            tied = {*own, *(line.path for line in found), *(line.path for line, each, _ in hits if _is_rare(each))}
            new = {
                inner: self._readers_at(line, units)
                for line, _, units in hits
                if line.path in tied or self._unit(line) in units or self._is_for(line.path, units)
                for inner in line.block()
                if inner not in found
            }
            found |= new
            pending = {(reference, units) for line, units in new.items() for reference in references(line)} - seen
            seen |= pending
        return set(found)

    def mentions(self, files: Collection[str], unit: str) -> set[Excerpt]:
        """Where a job or a release chooses among a unit's files of values. The rest of the line is left out."""
        names = {posixpath.basename(path) for path in files} - {"values.yaml"}
        pattern = re.compile(rf"(?<![\w.-])(?:{'|'.join(map(re.escape, names))})\b")
        found = set()
        for path in self._paths if names else ():
            text = self._context.texts[path]
            tied = self.unit_of(folder_of(path)) == unit or posixpath.basename(unit) in text
            for line in self._context.outline(path) if tied and pattern.search(text) else ():
                chosen = " ".join(pattern.findall(line.text))
                if chosen and _CHOOSES_FILES.search(line.trail) and not _OUR_OWN.search(line.trail):
                    found.add(Excerpt(path, line.number, f"{' '.join(line.words_above)}: {chosen}"))
        return found

    def alike(self, defaults: Collection[str]) -> list[str]:
        """The files outside any unit that set only keys which a chart's own values have, however common those are."""
        known = {key for path in defaults for key in _TOP_KEY.findall(self._context.texts.get(path, ""))}
        return [path for path, keys in self._top_keys.items() if keys and keys <= known]

    @cached_property
    def _top_keys(self) -> dict[str, set[str]]:
        paths = (path for path in self._paths if path.endswith((".yaml", ".yml")) and not self.unit_of(folder_of(path)))
        return {path: set(_TOP_KEY.findall(self._context.texts[path])) for path in paths}

    @cached_property
    def _of_terragrunt(self) -> set[str]:
        """Its files and those that they name. Any of their keys may be merged into `inputs`."""
        named = "\n".join(self._context.texts[path] for path in self._paths if path.endswith(".hcl"))
        return {path for path in self._paths if path.endswith(".hcl") or f'{posixpath.basename(path)}"' in named}

    def _find_is_for(self, path: str, units: Units) -> bool:
        """Whether a file names one of the units, or is a var file that sets only their variables."""
        texts = self._context.texts
        if not path.endswith(".tfvars"):
            return _names_one(texts[path], units)
        modules = (texts.get(joined(unit, name), "") for unit in units for name in self._context.names_in(unit))
        declared = {name for text in modules for name in _VARIABLE.findall(text)}
        return _names_one(texts[path], units) or declared.issuperset(_ASSIGNED.findall(texts[path]))

    def _unit(self, line: Line) -> str | None:
        return self.unit_of(folder_of(line.path))

    def _readers_at(self, line: Line, units: Units) -> Units:
        """The `.Values` in a template are those of its own chart."""
        unit = self._unit(line)
        return frozenset([unit]) if unit and unit not in units and self._is_chart(unit) else units

    def _reaches(self, line: Line, reference: Reference, units: Units) -> bool:
        unit = self._unit(line)
        if reference[0] == VALUES:
            return self._sets_values(line, reference, units)
        if reference[0] == "module" and line.parent and unit not in units:
            return _names_one(" ".join(each.text for each in line.parent.children) + "\n", units)
        in_a_unit = line.path.endswith((*_STAYS_IN_ITS_UNIT, ".tfvars"))
        return unit in units or not in_a_unit or (unit is None and line.path.endswith(".tfvars"))

    def _sets_values(self, line: Line, reference: Reference, units: Units) -> bool:
        unit = self._unit(line)
        if unit and self._is_chart(unit):
            in_template = "/templates/" in f"/{line.path}"
            if any(
                unit == "." or is_within(each, unit) for each in units if self._outermost(each) == self._outermost(unit)
            ):
                if in_template or line.path.endswith("Chart.yaml"):
                    return False
            elif not self._deploys(line.path, units):
                return False
        words = [*line.words_above, *line.words]
        outer = words[: words.index(reference[1])]
        if re.search(rf"--set\b.*\b{re.escape(reference[1])}\b", line.text):
            return True
        if not outer:
            is_near = unit is None or unit in units or line.path.endswith(".gotmpl")
            return is_near and not _WORKFLOW.search(line.path)
        charts = {posixpath.basename(each) for each in units}
        return any(word in charts or _HOLDS_VALUES.search(word) for word in outer) or len(reference) > 2

    def _find_deploys(self, path: str, units: Units) -> bool:
        """Whether a file of another chart is for one of these, which that chart depends on or makes a release of."""
        charts = set(map(self._outermost, units))
        names = {*map(posixpath.basename, charts), *(_CHART_NAME.findall("\n".join(map(self._manifest, charts))))}
        naming = rf"""(?:/|(?:chart|path|- name): *["']?)(?:{"|".join(map(re.escape, names))})(?![\w./-])"""
        text = self._manifest(self.unit_of(folder_of(path)) or ".") + self._context.texts[path]
        return not units or re.search(naming, text) is not None

    def _manifest(self, chart: str) -> str:
        return self._context.texts.get(joined(chart, "Chart.yaml"), "")

    def _is_chart(self, unit: str) -> bool:
        return "Chart.yaml" in self._context.names_in(unit)

    def _outermost(self, chart: str) -> str:
        above, _, name = folder_of(chart).rpartition("/")
        return self._outermost(above or ".") if name == "charts" and self._is_chart(above or ".") else chart

    def _lines_setting(self, reference: Reference) -> list[Line]:
        if reference[0] == FILE:
            named = (path for path in self._paths if fnmatchcase(f"/{path.lstrip('/')}", reference[1]))
            return [line for path in named for line in self._context.outline(path)]
        keys = reference[1:] if reference[0] == VALUES else reference
        lines = []
        for depth, key in enumerate(keys, 1):
            for path in self._paths:
                if key not in self._context.texts[path] or (path.endswith(CODE_SUFFIXES) and not key.isupper()):
                    continue
                outer = {"tfvars"} if ".tfvars" in path else {"inputs"} if path in self._of_terragrunt else set()
                for line in self._by_word(path).get(key, ()):
                    # One of the outer keys counts if it takes its whole value from elsewhere.
                    whole = depth == len(keys) or (reference[0] == VALUES and _is_filled_elsewhere(line, key))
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


def _names_one(text: str, units: Units) -> bool:
    """As a module's `source` and a release's `chart` do."""
    return any(re.search(rf"/{re.escape(posixpath.basename(unit))}\b[^/]", text) for unit in units)


def _is_filled_elsewhere(line: Line, key: str) -> bool:
    merged = (child for child in line.children if child.is_logic or child.text.startswith("<<"))
    return line.words[-1] == key and any(any(references(each)) for each in (line, *merged))
