"""All that is carried from one poll of a cluster to the next."""

from dataclasses import dataclass, field

from kafka_headroom.model.cluster.protocol import Sizes
from kafka_headroom.watch.configs import Configs
from kafka_headroom.watch.groups import Groups
from kafka_headroom.watch.losses import LossKeeper
from kafka_headroom.watch.partitions import Partitions
from kafka_headroom.watch.roster import Roster
from kafka_headroom.watch.rota import Rota


@dataclass
class Knowledge:
    cluster_id: str
    roster: Roster
    losses: LossKeeper
    configs: Configs
    groups: Groups
    partitions: Partitions = field(default_factory=Partitions)
    rota: Rota = field(default_factory=Rota)
    sizes: Sizes | None = None
    saw_every_group: bool = False  # on the last poll, so a pair that appears now is new
    topics_at_risk: set[str] = field(default_factory=set)
