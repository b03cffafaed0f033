import re
import shlex
import time

import pytest

from kafka_headroom.advice.doctor.clock import clock_step
from kafka_headroom.advice.doctor.grants import GROUP_DESCRIBE
from kafka_headroom.model.diagnosis import Grantee
from kafka_headroom.model.names import NameFilter
from lab.product import run
from lab.traffic import unique


def test_a_scenario():
    result = run("doctor", "--scenario", "shop")
    assert result.code == 0
    assert re.search(r"^ok +group-describe +read the commits of \d+ groups$", result.out, re.MULTILINE)
    assert result.out.endswith("Everything works.\n")


@pytest.mark.parametrize(
    ("skew", "written", "outcome", "words"),
    [
        (0, True, "ok", "within 10s"),
        (-600, False, "warning", "behind"),
        (600, True, "warning", "ahead of"),
        (600, False, "unknown", "cannot be measured"),
    ],
)
def test_clock_skew_against_a_real_brokers_stamps(cluster, traffic, skew, written, outcome, words):
    topic = traffic.create(unique("stamped"), {"message.timestamp.type": "LogAppendTime"})
    traffic.produce(topic, [None])
    cluster.now = lambda: time.time() + skew
    topology = cluster.topology(NameFilter(re.compile(topic)))
    step = clock_step(cluster, topology, cluster.configs([topic]), lambda _: traffic.produce(topic, [None] * written))
    assert step.outcome == outcome
    assert words in step.message


@pytest.mark.parametrize(
    ("names", "granted"),
    [(["a b'; $(x)"], ["a b'; $(x)"]), (["a", "b"], ["a", "b"]), (["--all"], ["*"]), (["\x1b"], ["*"]), ([""], ["*"])],
)
def test_any_group_name_gives_a_safe_command(names, granted):
    words = shlex.split(GROUP_DESCRIBE.grant(Grantee("User:CN=a b,O=c"), names))
    assert words[words.index("--allow-principal") + 1] == "User:CN=a b,O=c"
    assert words[words.index("--group") + 1 :: 2] == granted
