"""Snapshots written by hand, so that what is shown can be tested apart from how it is worked out."""

from math import inf, nan

import numpy as np

from kafka_headroom.model.audit.finding import AuditResult, Finding, Level
from kafka_headroom.model.cluster.protocol import Commits
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.forecast.consumer import Cause, Risk, State
from kafka_headroom.model.forecast.snapshot import Deadlines, Pairs, Snapshot
from kafka_headroom.model.poll.observation import Logs, Unknown, UnknownKind

NOW = 1_767_582_000.0  # 2026-01-05T03:00:00Z
HOSTILE_NAMES = [
    'a"b',
    "back\\slash",
    "back\\nslash",
    "new\nline",
    "cr\rtab\tnul\0",
    "\x1b[2J\x1b]0;title\x07",
    "[bold red]markup[/]:smile:",
    "%s {0} %(x)s",
    "} 1\n# HELP",
    "注文-é-😀",
    "\u202egnp.exe",
    "$(echo no); `echo no` !! 'quoted'",
    "--execute",
]
_DEFAULTS = {
    "state": State.KEEPING_UP,
    "risk": Risk.OK,
    "stale": False,
    "left_behind": False,
    "external": False,
    "last_active": NOW,
    "lag_offsets": 0.0,
    "lag_seconds": 0.0,
    "read_rate": 10.0,
    "write_rate": 10.0,
    "catch_up_seconds": 0.0,
    "lost_offsets": 0.0,
    "why_unknown": 0,
    "uncommitted_partitions": 0.0,
    "lost_offsets_total": 0.0,
    "last_proven_loss": nan,
    "last_suspected_loss": nan,
}


def pair(group, topic="orders", owner=None, causes=None, departed=False, **columns):
    """`causes` maps a cause, the worst first, to its headroom, window and time to loss."""
    causes = {Cause.TIME: (86400, 86400, inf)} if causes is None else causes
    return {**_DEFAULTS, "name": (group, topic, owner), "causes": causes, "departed": departed, **columns}


def pairs(rows):
    """Riskiest first, as given."""
    shape = (len(Cause), len(rows))
    figures = (np.full(shape, nan) for _ in range(4))
    deadlines = Deadlines(np.zeros(shape, bool), np.full(shape, -1), *figures)
    for index, row in enumerate(rows):
        for cause, (headroom, window, time_to_loss) in row["causes"].items():
            at = cause, index
            deadlines.applies[at], deadlines.partition[at] = True, -1 if np.isnan(headroom) else 1
            deadlines.headroom[at], deadlines.window[at], deadlines.time_to_loss[at] = headroom, window, time_to_loss
            deadlines.used_ratio[at] = 0 if headroom == inf else 1 - headroom / window
    departed = np.array([row["departed"] for row in rows], dtype=bool)
    types = {name: type(value) if isinstance(value, bool | float) else np.int8 for name, value in _DEFAULTS.items()}
    return Pairs(
        names=[row["name"] for row in rows],
        riskiest_first=np.flatnonzero(~departed),
        departed=np.flatnonzero(departed),
        cause=np.array([next(iter(row["causes"]), -1) for row in rows], dtype=np.int8),
        deadlines=deadlines,
        **{name: np.array([row[name] for row in rows], dtype=dtype) for name, dtype in types.items()},
    )


def logs(topics, commits=None, members=None):
    """`topics` maps a name to its settings and, for each partition, (start, end, bytes, age of the oldest record).

    `commits` maps a group to {row: offset}. A partition without an end has no leader.
    """
    commits = commits or {}
    rows = np.array([row for _, partitions in topics.values() for row in partitions], dtype=float).reshape(-1, 4)
    start, end, size = rows[:, :3].astype(np.int64).T
    topology = Topology(
        cluster_id="lab",
        brokers={1: "one:9092", 2: "two:9092"},
        topics=list(topics),
        topic_ids=list(topics),
        first_row=np.cumsum([0, *(len(partitions) for _, partitions in topics.values())]),
        leader=np.where(end < 0, -1, 1),
        replicas=np.full(len(rows), 2),
        in_sync=np.where(end < 0, 1, 2),
        leader_is_preferred=end >= 0,
    )
    entries = [(index, *commit) for index, offsets in enumerate(commits.values()) for commit in offsets.items()]
    return Logs(
        topology=topology,
        configs=[None if values is None else TopicConfig(values) for values, _ in topics.values()],
        start=start,
        end=end,
        size_bytes=size,
        offsets_per_second=np.zeros(len(rows)),
        oldest_timestamp=NOW - rows[:, 3],
        groups=list(commits),
        commits=Commits(
            *np.array(entries, dtype=np.int64).reshape(-1, 3).T,
            np.full(len(entries), -1),
            np.zeros(len(commits), np.int8),
        ),
        truncated_to=np.full(len(rows), -1),
        members=members or {},
    )


def snapshot(*rows, **fields):
    return Snapshot(
        **{"up": True, "time": NOW, "now": NOW, "cluster_id": "lab", "logs": None} | fields, pairs=pairs(rows)
    )


def one_of_everything():
    day = {"cleanup.policy": "delete", "retention.ms": "86400000"}
    stopped = {"state": State.STOPPED, "lag_offsets": 8000, "lag_seconds": 79200}
    stopped |= {"read_rate": 0, "catch_up_seconds": inf}
    return snapshot(
        pair(
            "archiver",
            causes={Cause.TIME: (-1800, 86400, 0)},
            risk=Risk.LOST,
            lost_offsets=3000,
            lost_offsets_total=3000,
            last_proven_loss=NOW - 30,
            **stopped | {"lag_seconds": 88200},
        ),
        pair(
            "billing",
            owner="payments",
            causes={Cause.TIME: (7200, 86400, 7200), Cause.SIZE: (inf, inf, inf)},
            risk=Risk.CRITICAL,
            **stopped,
        ),
        pair(
            "search",
            "users",
            causes={Cause.TOMBSTONES: (12000.25, 86400, 30000.5)},
            state=State.FALLING_BEHIND,
            risk=Risk.WARNING,
            lag_offsets=12,
            lag_seconds=74399.75,
        ),
        pair(
            "blind",
            "half-seen",
            causes={Cause.TIME: (nan, 86400, nan)},
            state=State.ACTIVE,
            risk=Risk.UNKNOWN,
            last_active=nan,
            lag_offsets=nan,
            lag_seconds=nan,
            lost_offsets=nan,
            catch_up_seconds=nan,
        ),
        pair("shipping"),
        pair("gone", departed=True, last_active=NOW - 600, last_suspected_loss=NOW - 300),
        logs=logs(
            {
                "half-seen": (day, [(0, 10, 100, 60), (-1, -1, -1, nan)]),
                "hidden": (None, [(0, 5, 50, 10)]),
                "orders": (day | {"retention.bytes": "4096"}, [(3000, 9000, 2048, 88200), (7, 7, 0, nan)]),
                "tiered": (day | {"remote.storage.enable": "true"}, [(0, 900, 64, 3600)]),
                "users": ({"cleanup.policy": "compact", "retention.ms": "86400000"}, [(0, 0, 0, nan)]),
            }
        ),
        unknown=[
            Unknown(UnknownKind.PARTITION, 1, "no leader"),
            Unknown(UnknownKind.CONFIG, 1, "DescribeConfigs was refused"),
        ],
    )


AUDIT = AuditResult(
    findings=[
        Finding("state-topic-unsafe", Level.ERROR, "users", "first", owner="identity"),
        Finding("state-topic-unsafe", Level.ERROR, "users", "second", owner="identity"),
        Finding("cleaner-disabled", Level.WARNING, None, "of a broker"),
        Finding("short-retention", Level.INFO, "orders", "not exported"),
    ]
)
