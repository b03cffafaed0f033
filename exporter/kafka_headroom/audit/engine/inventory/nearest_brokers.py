"""Which declared brokers give a topic its defaults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from operator import eq

from kafka_headroom.audit.engine.subjects.scope import ASSUMED, inherited_from
from kafka_headroom.audit.engine.subjects.values import Origin, Value
from kafka_headroom.model.audit.definition import BrokerDefinition


@dataclass(frozen=True, eq=False)
class PlacedBroker:
    definition: BrokerDefinition
    cluster: str | None
    folder: str

    def is_above(self, folder: str) -> bool:
        return not self.folder or f"{folder}/".startswith(f"{self.folder}/")


def nearest_brokers(
    brokers: Sequence[PlacedBroker], cluster: str | None, folder: str, path: str | None
) -> tuple[PlacedBroker, ...]:
    """The brokers closest to a topic's file, among those of its cluster and those in its folder or above."""
    parts = folder.split("/")
    closeness = {}
    for broker in brokers:
        named = cluster is not None and broker.cluster == cluster
        above = broker.is_above(folder)
        if named or (above and None in (cluster, broker.cluster)):
            shared = sum(takewhile(bool, map(eq, parts, broker.folder.split("/"))))
            closeness[broker] = named, broker.definition.location.path == path, shared, above
    closest = max(closeness.values(), default=None)
    return tuple(broker for broker, rank in closeness.items() if rank == closest)


def agreed_defaults(brokers: Sequence[PlacedBroker]) -> dict[str, Value]:
    """The defaults of these brokers, unknown where they differ. One without settings (a node pool) is left out."""
    each = [inherited_from(broker.definition.settings, "") for broker in brokers if broker.definition.settings]
    agreed = {key: value for values in reversed(each) for key, value in values.items()}
    for key, value in agreed.items():
        if any(values.get(key, ASSUMED.get(key, value)).text != value.text for values in each):
            agreed[key] = Value(None, Origin.INHERITED)
    return agreed


def disputed_by(namesakes: Sequence[PlacedBroker], defaults: dict[str, Value]) -> dict[str, Value]:
    """Marks what other definitions of the same cluster give differently."""
    disputed = {key for key, value in agreed_defaults(namesakes).items() if value.text is None}
    words = ", the nearest of several definitions of the cluster that differ (`paths` can say which is meant)"
    return {
        key: replace(value, origin=Origin.DISPUTED, source=value.source + words) if key in disputed else value
        for key, value in defaults.items()
    }
