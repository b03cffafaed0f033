import io
import json
import re
from math import inf, nan

import pytest
from rich.cells import cell_len

from kafka_headroom.model.forecast.consumer import Cause, State
from kafka_headroom.model.poll.observation import Unknown, UnknownKind
from kafka_headroom.report.json_text import number, to_json
from kafka_headroom.report.status_json import status_json
from kafka_headroom.report.status_table import print_status
from kafka_headroom.report.terminal import console, progress
from tests.report.snapshots import HOSTILE_NAMES, one_of_everything, pair, snapshot


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def _plain_terminal(monkeypatch):
    for name, value in {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)


def table(poll, stream=io.StringIO):
    print_status(console(out := stream()), status_json(poll))
    return out.getvalue()


def cells(text):
    return [re.split(r"  +", line) for line in text.split("\n\n")[0].splitlines()]


def test_json_has_the_worst_cause_on_top_and_null_for_the_infinite():
    status = json.loads(to_json(status_json(one_of_everything())))
    time = {"partition": 1, "headroom_seconds": 7200, "time_to_loss_seconds": 7200, "used_ratio": 0.916667}
    size = {"partition": 1, "headroom_seconds": None, "time_to_loss_seconds": None, "used_ratio": 0}
    assert status.pop("consumers")[1] == {
        "group": "billing",
        "topic": "orders",
        "owner": "payments",
        "state": "stopped",
        "risk": "critical",
        "stale": False,
        "why_unknown": None,
        "uncommitted_partitions": 0,
        "last_active": "2026-01-05T03:00:00Z",
        "lag_offsets": 8000,
        "lag_seconds": 79200,
        "lost_offsets": 0,
        "read_rate": 0,
        "write_rate": 10,
        "catch_up_seconds": None,
        "cause": "time",
        **time,
        "causes": {"time": time, "size": size},
    }
    assert status.pop("unknown")[0] == {"kind": "partition", "count": 1, "reason": "no leader", "withheld": True}
    assert status == {"schema": 1, "cluster_id": "lab", "time": "2026-01-05T03:00:00Z", "error": None}


def test_json_has_null_for_what_is_unknown_or_does_not_apply():
    blind = status_json(one_of_everything())["consumers"][3]
    nulls = {"owner", "last_active", "lag_offsets", "lag_seconds", "lost_offsets", *blind["causes"]["time"]}
    assert {key for key, value in blind.items() if value is None} == nulls | {"why_unknown", "catch_up_seconds"}
    (safe,) = status_json(snapshot(pair("safe", causes={})))["consumers"]
    assert (safe["cause"], safe["partition"], safe["headroom_seconds"], safe["causes"]) == (None, None, None, {})


def test_any_figure_is_a_plain_number_or_null():
    assert (
        to_json({"n": [number(value) for value in (0, 2.0, 0.12345, inf, nan)]}, indent=None)
        == '{"n":[0,2,0.123,null,null]}\n'
    )


def test_a_stale_pair_keeps_its_deadline_but_claims_no_lag():
    poll = snapshot(pair("g", stale=True, lag_offsets=5, lag_seconds=5))
    (stale,) = status_json(poll)["consumers"]
    assert [stale[key] for key in ("lag_offsets", "lag_seconds", "lost_offsets")] == [None] * 3
    assert cells(table(poll))[1][4:] == ["1d", "time", "stale", "?", "?"]


def test_the_table_reads_at_a_glance():
    text = table(one_of_everything())
    assert cells(text) == [
        ["RISK", "GROUP", "TOPIC", "LOSS IN", "HEADROOM", "CAUSE", "STATE", "LAG", "UNREAD", "OWNER"],
        ["lost", "archiver", "orders", "3,000 lost", "-30m", "time", "stopped", "1d", "8,000", "-"],
        ["critical", "billing", "orders", "2h", "2h", "time", "stopped", "22h", "8,000", "payments"],
        ["warning", "search", "users", "8h 20m", "3h 20m", "tombstones", "falling behind", "20h 39m", "12", "-"],
        ["unknown", "blind", "half-seen", "?", "?", "time", "active", "?", "?", "-"],
        ["ok", "shipping", "orders", "never", "1d", "time", "keeping up", "0s", "0", "-"],
    ]
    assert "5 groups on 3 topics: 1 lost, 1 critical, 1 warning, 1 unknown, 1 ok" in text
    assert "Unknown config (1): DescribeConfigs was refused" in text


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (pair("g", causes={}), ["never", "no limit"]),
        (pair("g", causes={Cause.SIZE: (inf, inf, inf)}), ["never", "no limit"]),
        (pair("g", causes={Cause.SIZE: (nan, nan, nan)}), ["?", "?"]),
        (pair("g", causes={Cause.TIME: (60, 60, nan)}, state=State.ACTIVE), ["?", "1m"]),
        (pair("g", causes={Cause.TIME: (-5, 60, 0)}, state=State.STOPPED), ["now", "-5s"]),
    ],
)
def test_unknown_is_never_shown_as_safe(row, expected):
    assert cells(table(snapshot(row)))[1][3:5] == expected


def test_seeing_nothing_is_not_the_same_as_there_being_nothing():
    assert "has commits" in table(snapshot())
    assert "could be seen" in table(snapshot(unknown=[Unknown(UnknownKind.GROUP, 1, "refused")]))


@pytest.mark.parametrize("group", ["short", "a-group-name-of-middling-size", "注文" * 40 + "-end"])
def test_it_fits_80_columns_and_keeps_both_ends_of_a_name(group):
    text = table(snapshot(pair(group, "courier-locations", "team", state=State.FALLING_BEHIND)), Terminal)
    assert max(map(cell_len, text.splitlines())) <= 80
    assert all(part in text for part in (group[:4], group[-4:], "courier-locations", "falling behind", "never", "time"))


def test_a_terminal_gets_the_riskiest_and_a_pipe_gets_all():
    poll = snapshot(*(pair(f"group-{n}-{'x' * 200}") for n in range(3000)))
    assert "and 2,960 more" in table(poll, Terminal)
    assert [row[1] for row in cells(table(poll))[1:]] == [group for group, _, _ in poll.pairs.names]


@pytest.mark.parametrize("stream", [io.StringIO, Terminal])
def test_no_name_can_drive_the_terminal(stream):
    unknown = [Unknown(UnknownKind.GROUP, 1, name) for name in HOSTILE_NAMES]
    text = table(snapshot(*(pair(name, name, name) for name in HOSTILE_NAMES), unknown=unknown), stream)
    assert text.replace("\n", "").isprintable()
    assert "[bold red]markup[/]:smile:" in text


def test_colour_needs_a_terminal_and_no_no_color(monkeypatch):
    assert "\x1b" not in table(one_of_everything(), Terminal)
    monkeypatch.delenv("NO_COLOR")
    assert "\x1b[1;31mcritical" in table(one_of_everything(), Terminal)
    assert "\x1b" not in table(one_of_everything())


@pytest.mark.parametrize(("stream", "shown"), [(io.StringIO, False), (Terminal, True)])
def test_progress_shows_only_on_a_terminal(monkeypatch, stream, shown):
    monkeypatch.setattr("sys.stderr", errors := stream())
    with progress("Connecting") as step:
        step("Reading [commits]")
    assert ("Reading [commits]" in errors.getvalue()) == bool(errors.getvalue()) == shown
