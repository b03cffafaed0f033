"""One consumer group on one partition. In floats NaN means unknown and infinity means never."""

from typing import NamedTuple

from kafka_headroom.model.cluster.group import Member
from kafka_headroom.model.forecast.consumer import Cause


class PartitionStatus(NamedTuple):
    group: str
    topic: str
    partition: int
    start_offset: int | None
    committed_offset: int | None
    end_offset: int | None
    lag_offsets: int | None
    lag_seconds: float
    cause: Cause | None  # the one with the least headroom
    headroom_seconds: float
    stalled: bool | None  # None: it has not moved while it was watched, but that was too short to tell
    member: Member | None
