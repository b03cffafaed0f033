"""The first page follows the nearest deadline, and a topic's page the group that is furthest behind."""

from math import inf, nan

from kafka_headroom.model.forecast.consumer import Cause, Doubt, Risk
from kafka_headroom.report.pages.groups import groups_page
from kafka_headroom.report.pages.topics import topic_page
from tests.report.snapshots import logs, pair, snapshot

HOUR, DAY, YEAR = 3600, 86400, 365 * 86400
SNAPSHOT = snapshot(
    pair("in-20h", causes={Cause.TIME: (20 * HOUR, 7 * DAY, 20 * HOUR)}, risk=Risk.CRITICAL, owner="a"),
    pair(
        "by-size-in-3h",
        causes={Cause.TIME: (HOUR, 7 * DAY, 22 * HOUR), Cause.SIZE: (2 * HOUR, 8 * HOUR, 3 * HOUR)},
        risk=Risk.CRITICAL,
    ),
    pair("no-margin", causes={Cause.TIME: (60, DAY, inf)}, risk=Risk.WARNING),
    pair("dormant-in-2h", causes={Cause.TIME: (2 * HOUR, 6 * HOUR, 2 * HOUR)}, risk=Risk.WARNING, last_active=nan),
    pair("expired", causes={}, risk=Risk.UNKNOWN, why_unknown=Doubt.EXPIRED, owner="b"),
    pair("drifting", causes={Cause.TIME: (DAY, DAY, 198 * YEAR)}, owner="a"),
    pair("archive", causes={Cause.TIME: (5 * YEAR, 5 * YEAR, 5 * YEAR)}),
)


def listed(**query):
    return [row["group"] for row in groups_page(SNAPSHOT, query)["pairs"]["rows"]]


def test_the_order_and_the_headline_follow_the_nearest_deadline_of_any_cause():
    page = groups_page(SNAPSHOT, {})
    assert listed() == ["dormant-in-2h", "by-size-in-3h", "in-20h", "no-margin", "expired", "archive", "drifting"]
    assert (page["next"]["group"], page["expired"]["group"]) == ("dormant-in-2h", "expired")
    assert (page["pairs"]["rows"][1]["cause"], page["pairs"]["rows"][1]["time_to_loss"]) == ("size", 3 * HOUR)


def test_only_a_deadline_that_rests_on_a_drift_is_far_off():
    assert [row["group"] for row in groups_page(SNAPSHOT, {})["pairs"]["rows"] if row["far_off"]] == ["drifting"]


def test_an_owner_has_its_own_rows_counts_and_headline():
    page = groups_page(SNAPSHOT, {"owner": "a"})
    assert listed(owner="a") == ["in-20h", "drifting"]
    assert (page["next"]["group"], page["risks"]["critical"], page["owners"]) == ("in-20h", 1, ["a", "b"])


def test_search_finds_causes():
    assert listed(q="retention.bytes") == ["by-size-in-3h"]


def test_the_group_that_is_furthest_behind_need_not_be_among_those_drawn():
    commits = {f"g{number}": {0: 90, 1: 100, 2: 100} for number in range(6)} | {"last": {0: 100, 1: 20, 2: 100}}
    cluster = logs({"orders": ({}, [(0, 100, 1000, 60)] * 3)}, commits)
    page = topic_page(snapshot(*map(pair, commits), logs=cluster), {"name": "orders", "by": "behind"})
    assert page["behind"] == [[0.1, "g0"], [0.8, "last"], [0, None]]
    first = page["partitions"]["rows"][0]
    assert (first["partition"], first["commits"][-1]) == (1, {"group": "last", "offset": 20})
