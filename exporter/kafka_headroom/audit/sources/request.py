"""What the user asks of a reading besides its paths, and what the two sides of a comparison share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kafka_headroom.audit.sources.files.tree import Files
from kafka_headroom.model.audit.definition import SchemaMapping

# For a chart's or a root module's folder: each list of files that it is deployed with.
Deployments = Callable[[str], Sequence[Sequence[str]]]


@dataclass
class Request:
    mappings: Sequence[SchemaMapping] = ()
    values: Deployments = lambda _: ()
    var_files: Deployments = lambda _: ()
    renders: bool = False  # whether helm and kustomize are run
    finds_values: bool = True  # whether a chart is also rendered with values that nobody named
    sides: Sequence[Files] = ()  # of a comparison; the present one first
    # Both sides must be rendered alike, so each keeps here what it learns.
    found_values: set[tuple[str, str]] = field(default_factory=set)  # a chart or module, and a file of values
    failures: dict[tuple[str, ...], str] = field(default_factory=dict)  # why a chart or kustomization has no render
    outputs: dict[bytes, str] = field(default_factory=dict)  # by a digest of the command and its files

    def on_both_sides(self, path: str) -> bool:
        return all(side.exists(path) for side in self.sides)

    def contents(self, path: str) -> list[bytes | None]:
        return [side.content(path) for side in self.sides]

    def is_changed(self, path: str) -> bool:
        return len(set(self.contents(path))) > 1
