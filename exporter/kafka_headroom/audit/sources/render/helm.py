"""Charts that have topics, rendered with their own values and with each file that sets values for them."""

import posixpath
import re
import shutil
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.doubts.feeders import Feeders
from kafka_headroom.audit.sources.doubts.marks import is_harmless
from kafka_headroom.audit.sources.doubts.reasons import RELEASE_VALUES
from kafka_headroom.audit.sources.doubts.references import FILE, VALUES, keys_read, references
from kafka_headroom.audit.sources.doubts.releases import add_releases
from kafka_headroom.audit.sources.files.tree import folder_of, is_fixture, joined
from kafka_headroom.audit.sources.limits import MAX_VARIANTS
from kafka_headroom.audit.sources.render.charts import Chart, chart_at, is_template, outermost_chart
from kafka_headroom.audit.sources.render.output import Origins, drop_written, read_output, written_in
from kafka_headroom.audit.sources.render.programs import RenderError, output_of
from kafka_headroom.audit.sources.render.unprinted import unprinted_topics, untaken_branches
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import Declared, Doubt, Excerpt, Location

_BEARS_ON_TOPICS = re.compile(
    r"""^ *kind: *["']?(?:KafkaTopic|Topic|Kafka)["']? *(?:#.*)?$"""
    r"|kafka-(?:topics|configs)(?s:.{1,500}?)--(?:alter|delete)| topic (?:alter-config|update|delete) ",
    re.MULTILINE,
)
_DEFINE = re.compile(r'\{\{-? ?define ("[^"]+")')
_PASSES_ALL_VALUES = re.compile(r'(?:include|template) ".*\.Values(?![.\w])')
_SET_PAIR = re.compile(r"""(?<![\w.\[\]-])(\w[\w.\[\]-]*)=(?:\$?\{\{.*?\}\}|"[^"]*"|'[^']*'|[^\s,])*""")
_SOURCE = re.compile(r"^---\n# Source: (.*)\n", re.MULTILINE)


def render_charts(context: ReadContext, feeders: Feeders) -> None:
    bearing = {path for path, text in context.texts.items() if is_template(path) and _BEARS_ON_TOPICS.search(text)}
    if not bearing:
        return
    dependents = [path for path, text in context.texts.items() if path.endswith("Chart.yaml") and "file://" in text]
    folders = {outermost_chart(path, context) for path in (*bearing, *dependents) if not is_fixture(path)}
    charts = [chart_at(folder, context) for folder in sorted(filter(None, folders))]
    included = {folder_of(path) for chart in charts for name, path in chart.paths.items() if "/Chart.yaml" in name}
    written = written_in({path for chart in charts for path in chart.templates}, context.declared)
    readers = [
        _ChartReader(chart, templates | _callers(templates, chart, context), written, context, feeders)
        for chart in charts
        if chart.folder not in included and (templates := bearing.intersection(chart.templates))
    ]
    rendered = {path for reader in readers for path in reader.read()}
    unprinted = unprinted_topics(written, rendered, context.declared)
    drop_written(rendered, context)
    context.declared.topics += unprinted
    starts = (context.line_at(topic.location) for topic in unprinted if topic.location)
    off = {line.document for line in starts if line}
    for reader in readers:
        reader.add_untaken_branches(off)
    add_releases([reader.folder for reader in readers], context)


def _callers(templates: set[str], chart: Chart, context: ReadContext) -> set[str]:
    """The templates that include a helper which holds a topic."""
    parts = (_DEFINE.split(context.texts[path])[1:] for path in templates)
    helpers = [
        name
        for each in parts
        for name, body in zip(each[::2], each[1::2], strict=True)
        if _BEARS_ON_TOPICS.search(body)
    ]
    return {path for path in chart.templates for name in helpers if name in (context.neighbour(path) or "")}


class _ChartReader:
    def __init__(
        self, chart: Chart, templates: set[str], written: Declared, context: ReadContext, feeders: Feeders
    ) -> None:
        self._chart, self._templates, self._context, self._request = chart, templates, context, context.request
        self._written = written_in(set(chart.templates), written)
        self._defaults = [
            path for name, path in chart.paths.items() if re.fullmatch(r"(charts/[^/]+/)*values.yaml", name)
        ]
        for path in chart.paths.values():
            if path.endswith((".yaml", ".yml", ".tpl")):
                context.neighbour(path)
        self.folder = chart.folder
        self._outputs: list[str] = []
        self._lines = [line for path in templates for line in context.outline(path) if _bears_on_data(line)]
        self._reads = {reference for line in self._lines for reference in references(line)}
        if any(_PASSES_ALL_VALUES.search(line.text) for line in self._lines):
            self._reads |= {reference for line in self._lines for reference in keys_read(line.text)}
        self._fed = feeders.lines(self._reads, {*templates, *self._defaults, *feeders.alike(self._defaults)})
        self._reads |= {each for line in self._fed if line.path in chart.templates for each in references(line)}
        self._feeders = feeders

    def read(self) -> set[str]:
        """Adds the rendered topics, and returns the templates that they stand for."""
        folder, failures = self._chart.folder, self._request.failures
        if self._context.outside.issuperset([*self._chart.paths.values(), *(line.path for line in self._fed)]):
            return set()
        if not (helm := shutil.which("helm")):
            failures[folder,] = "the chart needs helm, which is not on the PATH; install it"
            return set()
        files, used, rendered = self._chart.copy(self._context), set(self._chart.paths.values()), set()
        judged = {
            *self._defaults,
            *self._chart.templates,
            *(path for path in used if not path.endswith((".yaml", ".yml")) or self._is_read_as_a_file(path)),
        }
        for values in self._deployments():
            if (folder, *values) in failures:
                continue
            try:
                rendered |= self._render(helm, files, values)
                judged.update(values)
            except RenderError as error:
                failures[folder, *values] = (
                    f"`helm template` {error}; give the values that it needs with `--values FILE`"
                )
        if rendered:
            self._context.judged_lines.update(Location(line.path, line.number) for line in self._fed)
            left = frozenset(self._excerpt(line) for line in self._fed if line.path not in judged)
            left |= self._feeders.mentions(set(self._values_files()), folder)
            self._context.declared.doubts.append(Doubt(min(self._templates), RELEASE_VALUES, left))
        return rendered

    def add_untaken_branches(self, off: set[Line]) -> None:
        """`off` are the documents that are compared as written. Values that were named leave no other branch open."""
        if self._outputs and not self._request.values(self.folder):
            templates = set(self._chart.templates)
            helpers = (line for line in self._fed if line.path in templates)
            lines = (line for line in {*self._lines, *helpers} if line.document not in off)
            self._context.declared.doubts += untaken_branches(lines, self._outputs)

    def _excerpt(self, line: Line) -> Excerpt:
        """Of a command with `--set`, only the values that topics read. The image's tag changes with each release."""
        if "--set" not in line.text:
            return line.excerpt
        read = {reference[1] for reference in self._reads if reference[0] == VALUES}
        kept = [pair[0] for pair in _SET_PAIR.finditer(line.text) if not read.isdisjoint(re.split(r"\W+", pair[1]))]
        return line.excerpt._replace(text=" ".join([*line.words_above, *kept])) if kept else line.excerpt

    def _is_read_as_a_file(self, path: str) -> bool:
        return any(each[0] == FILE and fnmatchcase(f"/{path}", each[1]) for each in self._reads)

    def _deployments(self) -> list[Sequence[str]]:
        request, folder = self._request, self._chart.folder
        named = list(request.values(folder))
        if not request.finds_values:
            return named
        # Nothing tells whether a file that only one side has belongs to a release that both have.
        is_new = not request.on_both_sides(joined(folder, "Chart.yaml"))
        request.found_values.update((folder, path) for path in self._values_files())
        found = sorted(path for chart, path in request.found_values if chart == folder)
        found = [path for path in found if self._context.files.exists(path) and (is_new or request.on_both_sides(path))]
        if named:
            found = [path for path in found if request.is_changed(path) and not any(path in each for each in named)]
        return [*(named or [()]), *((path,) for path in found[:MAX_VARIANTS])]

    def _values_files(self) -> Iterator[str]:
        """The files that set the chart's values where `helm -f` takes them: at the top, or under a subchart's name."""
        tops = {reference[1] for reference in self._reads if reference[0] == VALUES} | self._chart.subcharts.keys()
        for path in {line.path for line in self._fed if [*line.words_above, *line.words, ""][0] in tops}:
            text = self._context.texts[path]
            plain = path.endswith((".yaml", ".yml", ".json")) and not re.search(r"(?m)^(?:apiVersion|kind):", text)
            is_own = path in self._defaults or is_template(path) or posixpath.basename(folder_of(path)) == "ci"
            if plain and not is_own and (folder_of(path) == self._chart.folder or "{{" not in text):
                yield path

    def _render(self, helm: str, files: dict[str, bytes], values: Sequence[str]) -> set[str]:
        present = [path for path in values if self._context.given(path) is not None]
        given = {f"values-{index}.yaml": self._context.texts[path].encode() for index, path in enumerate(present)}
        command = [helm, "template", "release-name", "./chart", *(f"--values={name}" for name in given)]
        templates = set(self._chart.templates)
        try:
            output = output_of(command, files | given, self._request.outputs)
        except RenderError as error:
            # The other templates often need a secret, or a helper from a dependency that is not here.
            others = {path for path in templates - self._templates if posixpath.basename(path)[0] != "_"}
            if not others or not str(error).startswith("fails"):
                raise
            fewer = {name: data for name, data in files.items() if self._chart.paths[name[6:]] not in others}
            output, templates = output_of(command, fewer | given, self._request.outputs), templates - others
        _, *parts = _SOURCE.split(output)
        rendered = read_output(zip(map(self._chart.source_of, parts[::2]), parts[1::2], strict=True), self._context)
        self._outputs.append(output)
        if values and not (rendered.topics or rendered.brokers or self._request.values(self.folder)):
            # Alone they give no topic, but a release may stack them on values that do.
            lines = frozenset(line.excerpt for line in self._fed if line.path in values)
            self._context.declared.doubts.append(Doubt(min(self._templates), RELEASE_VALUES, lines, " ".join(values)))
        origins = Origins(self._context, self._written, [*reversed(present), *self._defaults])
        origins.add(
            rendered,
            values[-1] if values else joined(self._chart.folder, "Chart.yaml"),
            frozenset([*templates, *self._defaults, *values]),
        )
        return templates


def _bears_on_data(line: Line) -> bool:
    """Of a broker's resource only the defaults that it gives to topics count."""
    if any(each.text == "kind: Kafka" for each in line.document.children):
        return "config" in line.words_above[:3] and (line.is_logic or "log." in line.text)
    return not is_harmless(line)
