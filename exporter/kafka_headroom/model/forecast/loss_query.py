"""Which rows of the ledger are asked for."""

from dataclasses import dataclass, field

from kafka_headroom.model.names import NameFilter, Owners


@dataclass(frozen=True)
class LossQuery:
    since: float = 0  # they last grew at or after this time
    groups: NameFilter = field(default_factory=NameFilter)
    topics: NameFilter = field(default_factory=NameFilter)
    owner: str | None = None
    owners: Owners = field(default_factory=Owners)
    limit: int | None = None  # the newest of those that match

    @property
    def names_pairs(self) -> bool:
        return self.owner is not None or NameFilter() != self.groups or NameFilter() != self.topics

    def allows(self, group: str, topic: str, stored_owner: str | None = None) -> bool:
        """The settings say who owns a pair now. Where they do not, its owner at the time of the loss stands."""
        if not (self.groups.allows(group) and self.topics.allows(topic)):
            return False
        return self.owner is None or (self.owners.of_pair(group, topic) or stored_owner) == self.owner


EVERY_LOSS = LossQuery()
