"""Baselines and fingerprints."""

import json

import pytest

from kafka_headroom.audit.engine.suppression.baseline import baseline_text, parse_baseline, without_baseline
from tests.audit.building import audit, found

SUSPECT = "suspect-time-unit"
SLIP = "retention.ms=604800"


def left_by_baseline(then, now):
    result = without_baseline(audit(now), parse_baseline(baseline_text(audit(then).findings)))
    return [(finding.topic, finding.location.path) for finding in found(result, SUSPECT)]


def test_a_baseline_survives_moved_lines_and_files():
    assert left_by_baseline(SLIP, f"name=other | replicas=3 {SLIP} path=moved/t") == []


def test_a_baseline_holds_a_path_that_is_not_utf8():
    assert left_by_baseline(f"{SLIP} path=caf\udce9", f"{SLIP} path=caf\udce9") == []


def test_a_baseline_hides_nothing_new():
    assert left_by_baseline(SLIP, "retention.ms=86400") == [("orders", "topics.yaml")]
    assert left_by_baseline(f"{SLIP} path=prod/t", f"{SLIP} path=dev/t | {SLIP} path=prod/t") == [("orders", "dev/t")]


def test_fingerprints_are_distinct_and_survive_moves():
    twice = found(audit(f"{SLIP} path=dev/t | {SLIP} path=prod/t"), SUSPECT)
    assert twice[0].fingerprint != twice[1].fingerprint
    assert found(audit(f"name=other | {SLIP} path=moved"), SUSPECT)[0].fingerprint == twice[0].fingerprint


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "line 1 is not valid JSON"),
        ("[]", "not a baseline"),
        ("[" * 100_000, "nested too deeply"),
        (json.dumps({"version": 2, "findings": []}), "version 2"),
        (json.dumps({"version": 1, "findings": [{"check": "x"}]}), "finding 1"),
    ],
    ids=range(5),
)
def test_a_damaged_baseline_is_refused(text, says):
    with pytest.raises(ValueError, match=says):
        parse_baseline(text)
