"""Kills `serve` again and again while a real broker deletes unread records, and checks its ledger."""

import itertools
import random
import shutil
import signal
import time
from dataclasses import dataclass, field
from typing import Any

from lab.product import Server, run
from lab.traffic import Traffic, unique
from lab.waiting import eventually
from lab.workload import repeatedly, writing

Row = dict[str, Any]

PARTITIONS = range(3)
EVER_DELETING = {"retention.ms": 1500, "segment.ms": 200}


@dataclass
class Outcome:
    rows: int = 0
    inside_a_write: int = 0
    forgotten: list[Row] = field(default_factory=list)  # shown before a kill, and gone or shorter after it
    overlapping: list[tuple[Row, Row]] = field(default_factory=list)
    inexact: list[str] = field(default_factory=list)  # groups that never moved, whose rows are not what went


def measure(traffic: Traffic, kills: int, seed: int = 0) -> Outcome:
    """One group resets now and then, which erases the evidence. Others stop for good, one more after each kill."""
    rng, outcome = random.Random(seed), Outcome()
    topic = traffic.create(unique("killed"), EVER_DELETING, len(PARTITIONS))
    stopped: dict[str, dict[int, int]] = {}

    def commit_at_end(group: str) -> dict[int, int]:
        traffic.commit(group, topic, ends := {partition: traffic.end(topic, partition) for partition in PARTITIONS})
        return ends

    stopped[topic] = commit_at_end(topic)
    with Server("serve", "-b", traffic.bootstrap, "--topics", topic, "--interval", "10ms") as server:
        with writing(traffic.bootstrap, [topic], 0.05), repeatedly(lambda: commit_at_end(f"{topic}-resets"), 3):
            shown = eventually(lambda: _ledger(server))
            for number in range(kills):
                moment = time.monotonic() + rng.uniform(0, 1.5)
                while time.monotonic() < moment - 0.05:
                    shown = _ledger(server)
                    time.sleep(0.02)
                time.sleep(max(0, moment - time.monotonic()))
                server.stop(signal.SIGKILL)
                shown = _inspect(server, shown, outcome)
                stopped[f"{topic}-{number}"] = commit_at_end(f"{topic}-{number}")
                server.start()
            server.stop(signal.SIGKILL)
            _inspect(server, shown, outcome)
        # The rest of the log goes while it is down.
        eventually(lambda: all(traffic.start(topic, at) == traffic.end(topic, at) for at in PARTITIONS))
        rows = _ledger(server.start().wait_for_polls(3))
    outcome.rows = len(rows)
    outcome.forgotten += _forgotten(shown, rows)
    outcome.overlapping += _overlapping(rows)
    ends = {partition: traffic.end(topic, partition) for partition in PARTITIONS}
    for group, commits in stopped.items():
        found = sorted(_range(row)[1:] for row in rows if row["group"] == group)
        if found != [(at, commits[at], ends[at]) for at in PARTITIONS if commits[at] < ends[at]]:
            outcome.inexact.append(f"{group} at {commits} of {ends} has {found}")
    traffic.delete(topic)
    return outcome


def _inspect(server: Server, shown: list[Row], outcome: Outcome) -> list[Row]:
    """Reads a copy, so that the next `serve` meets the files as the kill left them."""
    copy = server.folder / "copy"
    shutil.copytree(server.folder / "state" / "kafka-headroom", copy)
    outcome.inside_a_write += (copy / "state.db-journal").exists()
    rows: list[Row] = run("losses", "--state-dir", copy, "--format", "json").json["losses"]
    shutil.rmtree(copy)
    outcome.forgotten += _forgotten(shown, rows)
    outcome.overlapping += _overlapping(rows)
    return rows


def _ledger(server: Server) -> list[Row]:
    rows: list[Row] = server.json("/api/v1/losses")["losses"]
    return rows


def _range(row: Row) -> tuple[str, int, int, int]:
    return row["group"], row["partition"], row["start_offset"], row["end_offset"]


def _forgotten(before: list[Row], after: list[Row]) -> list[Row]:
    ends = {(row["id"], row["start_offset"], row["first_seen"]): row["end_offset"] for row in after}
    return [
        row for row in before if ends.get((row["id"], row["start_offset"], row["first_seen"]), -1) < row["end_offset"]
    ]


def _overlapping(rows: list[Row]) -> list[tuple[Row, Row]]:
    neighbours = itertools.pairwise(sorted(rows, key=_range))
    return [(a, b) for a, b in neighbours if _range(a)[:2] == _range(b)[:2] and b["start_offset"] < a["end_offset"]]
