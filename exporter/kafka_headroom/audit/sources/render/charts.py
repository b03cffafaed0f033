"""The files of a Helm chart, as a copy that renders without a network."""

import posixpath
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.files.tree import folder_of, joined, walk
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.syntax.values import Table
from kafka_headroom.audit.sources.syntax.yaml_parser import parse_documents

_MANIFESTS = ("Chart.yaml", "requirements.yaml")
_DEEPEST = 5
# A schema may refer to a URL, and a lock names dependencies that are absent.
_LEFT_OUT = re.compile(r"(?:^|/)(?:values\.schema\.json|Chart\.lock|requirements\.lock|NOTES\.txt|README\.md)$")


@dataclass
class Chart:
    folder: str
    paths: dict[str, str] = field(default_factory=dict)  # by their path in the copy
    subcharts: dict[str, str] = field(default_factory=dict)  # the folder of each in the copy, by name and by alias

    @property
    def templates(self) -> list[str]:
        return [path for name, path in self.paths.items() if is_template(name)]

    def source_of(self, printed: str) -> str:
        """The file that Helm means by a path such as `parent/charts/alias/templates/a.yaml`."""
        charts, _, rest = printed.partition("/templates/")
        folder = self.subcharts.get(charts.rpartition("/charts/")[2], "") if "/charts/" in charts else ""
        return self.paths.get(f"{folder}templates/{rest}", joined(self.folder, "Chart.yaml"))

    def copy(self, context: ReadContext) -> dict[str, bytes]:
        files = {name: context.files.content(path) or b"" for name, path in self.paths.items()}
        for name in [name for name in files if posixpath.basename(name) in _MANIFESTS]:
            files[name] = self._without_absent(files[name], posixpath.join(posixpath.dirname(name), "charts/"))
        return {f"chart/{name}": data for name, data in files.items()}

    def _without_absent(self, manifest: bytes, below: str) -> bytes:
        def is_present(name: str) -> bool:
            packed = (path.startswith(f"{below}{name}-") and path.endswith(".tgz") for path in self.paths)
            return (
                self.subcharts.get(name, "").startswith(below)
                or f"{below}{name}/Chart.yaml" in self.paths
                or any(packed)
            )

        try:
            content: Any = yaml.safe_load(manifest)
            content["dependencies"] = [each for each in content.get("dependencies") or () if is_present(each["name"])]
        except (yaml.YAMLError, TypeError, KeyError, AttributeError, ValueError, RecursionError):
            return manifest  # Helm will refuse it
        content.pop("kubeVersion", None)
        return yaml.safe_dump(content).encode()


def is_template(path: str) -> bool:
    return "/templates/" in f"/{path}"


def chart_at(folder: str, context: ReadContext) -> Chart:
    chart = Chart(folder)
    _add(chart, folder, "", context)
    return chart


def outermost_chart(path: str, context: ReadContext) -> str | None:
    """The folder of the chart that a file belongs to, or of the chart that holds that one."""
    found, folder = None, folder_of(path)
    for _ in range(path.count("/") + 2):
        if "Chart.yaml" in context.names_in(folder) and context.is_audited(folder):
            found = folder if found is None or found.startswith(joined(folder, "charts") + "/") else found
        folder = joined(folder, "..")
    return found


def _add(chart: Chart, folder: str, prefix: str, context: ReadContext) -> None:
    for path, error in walk(context.files, [folder]):
        if not (error or _LEFT_OUT.search(path)) and context.is_audited(path):
            chart.paths[prefix + posixpath.relpath(path, folder)] = path
    for name, path in list(chart.paths.items()):
        if not name.startswith(prefix) or posixpath.basename(name) not in _MANIFESTS:
            continue
        manifest, inside = _manifest(path, context), name.removesuffix(posixpath.basename(name))
        if inside and (own_name := manifest.text("name")):
            chart.subcharts.setdefault(own_name, inside)
        for dependency in manifest.tables("dependencies"):
            called, source = dependency.text("name") or "", dependency.text("repository") or ""
            if not re.fullmatch(r"\w[\w.-]*", called):
                continue
            target, linked = f"{inside}charts/{called}/", joined(folder_of(path), source.removeprefix("file://"))
            wanted = source.startswith("file://") and f"{target}Chart.yaml" not in chart.paths
            if wanted and target.count("charts/") <= _DEEPEST and "Chart.yaml" in context.names_in(linked):
                _add(chart, linked, target, context)
            if f"{target}Chart.yaml" in chart.paths:
                chart.subcharts[dependency.text("alias") or called] = target


def _manifest(path: str, context: ReadContext) -> Table:
    try:
        document = next(parse_documents(context.neighbour(path) or "", path), None)
    except UnreadableError:
        return Table()
    return document if isinstance(document, Table) else Table()
