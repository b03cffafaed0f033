import struct
from types import SimpleNamespace

import pytest

from kafka_headroom.kafka.requests.members import _classic
from kafka_headroom.model.cluster.group import Membership

# `orders` with one partition and `left` with none, then null user data.
TOPICS = struct.pack(">ih6siih4sii", 2, 6, b"orders", 1, 0, 4, b"left", 0, -1)


@pytest.mark.parametrize(
    ("assignment", "topics"),
    [
        (b"\x00\x00" + TOPICS, {"orders": {0}}),
        (b"\x00\x09" + TOPICS + b"fields of a later version", {"orders": {0}}),
        (b"", {}),
        (b"\x00\x00" + TOPICS[:9], None),
        (b"\x00\x00\x7f\xff\xff\xff", None),
    ],
)
def test_an_assignment_gives_the_partitions_held_or_is_unknown(assignment, topics):
    members = [SimpleNamespace(member_assignment=assignment, member_id="m", client_id="c", client_host="/10.0.0.1")]
    assignments = _classic(SimpleNamespace(group_state="Stable", protocol_type="consumer", members=members))
    assert Membership.of(1, assignments).held == topics
