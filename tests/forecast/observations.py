"""Observations written by hand: one group on one partition of one topic."""

import numpy as np

from kafka_headroom.forecast.history import History
from kafka_headroom.forecast.pipeline import forecast
from kafka_headroom.model.cluster.protocol import Commits
from kafka_headroom.model.cluster.topic_config import TopicConfig
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.poll import observation as seen
from kafka_headroom.model.poll.index import CommitIndex, PairIndex
from kafka_headroom.model.watch_options import WatchOptions

OPTIONS = WatchOptions()


def one(value, dtype=None):
    return np.array([value], dtype)


INDEX = CommitIndex(PairIndex().with_pairs({("g", "t"): "id"}, OPTIONS), one(0), one(0))
TOPOLOGY = Topology("c", {1: "one:9092"}, ["t"], ["id"], np.array([0, 1]), one(1), one(1), one(1), one(True))


def observation(now, start, commit, end, *, age=0, members=True, assigned=None, retention=1000):
    """`age` is that of the first unread record. A commit of -1 was not answered."""
    config, known, nan = TopicConfig({"retention.ms": str(retention * 1000)}), one(commit >= 0), one(np.nan)
    assigned = (1 if members else seen.UNDESCRIBED) if assigned is None else assigned
    written = one(float(now - age) if commit >= 0 else np.nan)
    return seen.Observation(
        error=None,
        now=now,
        time=now,
        logs=seen.Logs(TOPOLOGY, [config], one(start), one(end), one(-1), nan, nan, [], Commits.none(), one(-1)),
        survey=seen.Survey(
            nan, nan, nan, one(False), one(-1), nan, one(end), nan, None, {}, np.inf, one(True), 1, one(start)
        ),
        sizes=seen.RecordSizes(one(-1), nan, nan),
        limits=seen.LimitColumns.of(["t"], [config]),
        commit_retention=np.inf,
        topic_of_pair=one(0),
        commits=seen.CommitOffsets(
            index=INDEX,
            row=one(0),
            offset=one(commit),
            basis=one(seen.Basis.COMMIT, np.int8),
            epoch=one(0),
            cut_off=one(-1),
            start=one(start),
            end=one(end),
            end_epoch=one(0),
            known=known,
            absent=one(False),
            truncated_to=one(-1),
            afresh=one(False),
            past_markers=one(commit),
            batch=one(0, np.int8),
            probably_read=one(False),
        ),
        members=seen.Members(one(members), one(assigned, np.int8), one(False), one(True), *[one(False)] * 3, True),
        described={},
        edges=seen.EdgeTimes(nan, nan, nan),
        ages=seen.Ages(written, written, written, known, known & (commit < end), one(10.0)),
        unknown=[],
        all_configs_read=False,
        checkpoint=False,
    )


class Forecasts:
    def __init__(self):
        self.history, self.losses = History("c", INDEX), {}

    def after(self, *offsets, **more):
        """The pair, after one more observation."""
        result = forecast(self.history, observation(*offsets, **more), OPTIONS)
        self.losses |= {
            loss.id: (loss.start_offset, loss.end_offset, loss.certainty, loss.cause) for loss in result.losses
        }
        return result.pairs.consumer(0)
