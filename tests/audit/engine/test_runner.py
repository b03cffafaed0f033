"""The engine runs whatever checks it is given, by what they declare."""

import pytest

from kafka_headroom.audit.engine.audit import NO_BASE, NO_BASE_OR_CLUSTER, NO_CLUSTER, Auditor
from kafka_headroom.audit.engine.check import Check, Problem
from kafka_headroom.model.audit.finding import Level
from tests.audit.building import cluster, declared, live_topic

TOPIC, LIVE = declared("name=orders"), cluster(live_topic())
EARLIER = declared("name=orders retention.ms=1")


def auditor_with(hook, **fields):
    check = Check("new", Level.ERROR, "", "", "", "", "", **{hook: lambda *_: [Problem("Found.")]}, **fields)
    return Auditor(checks={check.name: check})


@pytest.mark.parametrize(
    ("hook", "alone", "with_base", "with_cluster"),
    [
        ("on_topic", "Found.", "Found.", "Found."),
        ("on_live", NO_CLUSTER, NO_CLUSTER, "Found."),
        ("on_change", NO_BASE_OR_CLUSTER, "Found.", "Found."),
        ("on_removal", NO_BASE_OR_CLUSTER, "Found.", NO_BASE),
        ("on_drift", NO_CLUSTER, NO_CLUSTER, "Found."),
    ],
)
def test_a_check_runs_or_is_skipped_for_what_it_lacks(hook, alone, with_base, with_cluster):
    for given, expected in (({}, alone), ({"base": EARLIER}, with_base), ({"live": LIVE}, with_cluster)):
        result = auditor_with(hook).files(TOPIC, **given)
        assert [each.message for each in result.findings] + [each.reason for each in result.skipped] == [expected]


def test_a_check_can_stay_out_of_a_server():
    auditor = auditor_with("on_live", while_watching=False)
    assert [len(auditor.live(LIVE, watching=watching).findings) for watching in (False, True)] == [1, 0]
