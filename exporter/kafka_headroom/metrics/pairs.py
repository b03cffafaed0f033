"""The series of each consumer group on each topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.metrics import families
from kafka_headroom.metrics.series import Latest, Texts, labels, lines, whole_family
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.model.forecast.thresholds import WARNING_USED_RATIO
from kafka_headroom.text.units import HOUR

_LOSS_ALERT_SECONDS = HOUR


def exported_pairs(snapshot: Snapshot, max_pairs: int) -> tuple[Ints, int]:
    """Which pairs get series, and how many do not.

    Those that can page come first: thousands of abandoned groups, all long overdue, must not crowd out a live one.
    """
    pairs = snapshot.pairs
    ranked = np.concatenate([pairs.riskiest_first, pairs.departed])
    dropped = max(0, len(ranked) - max_pairs)
    if dropped:
        alarming = np.fmax(pairs.last_proven_loss, pairs.last_suspected_loss) > snapshot.time - _LOSS_ALERT_SECONDS
        alarming[pairs.riskiest_first] |= pairs.risk[pairs.riskiest_first] <= Risk.WARNING
        can_page = alarming & ~np.isnan(pairs.last_active)
        ranked = ranked[np.argsort(~can_page[ranked], kind="stable")][:max_pairs]
    return np.sort(ranked), dropped


class PairSeries:
    def __init__(self) -> None:
        self._cache = Latest[Sequence[object], Texts](lambda names: np.full(len(names), None))

    def render(self, pairs: Pairs, exported: Ints) -> Iterator[str]:
        known = self._labels(pairs, exported)
        present = exported[~np.isin(exported, pairs.departed)]
        yield from _deadline_series(pairs, present, known)
        for family, values, which in (
            (families.LAG_OFFSETS, pairs.lag_offsets, present),
            (families.LAG_SECONDS, pairs.lag_seconds, present),
            (families.CATCH_UP, pairs.catch_up_seconds, present),
            (families.LAST_ACTIVE, pairs.last_active, exported),
            (families.LOST_OFFSETS, pairs.lost_offsets_total, exported),
        ):
            yield from whole_family(family, values[which], known[which])
        yield families.LAST_LOSS.header
        for certainty, times in (("proven", pairs.last_proven_loss), ("suspected", pairs.last_suspected_loss)):
            last_label = "," + labels(certainty=certainty)
            yield from lines(families.LAST_LOSS, times[exported], known[exported], last_label=last_label)

    def _labels(self, pairs: Pairs, exported: Ints) -> Texts:
        """For every pair, but filled in only for those that were ever exported."""
        known = self._cache(pairs.names)
        for index in exported[~known[exported].astype(bool)].tolist():
            group, topic, owner = pairs.names[index]
            known[index] = labels(consumergroup=group, topic=topic, owner=owner or "")
        return known


def _deadline_series(pairs: Pairs, present: Ints, known: Texts) -> Iterator[str]:
    deadlines = pairs.deadlines
    applying = {cause: present[deadlines.applies[cause, present]] for cause in Cause}
    may_alert = np.isfinite(deadlines.time_to_loss) | (deadlines.used_ratio > WARNING_USED_RATIO)
    for family, values in (
        (families.HEADROOM, deadlines.headroom),
        (families.TIME_TO_LOSS, deadlines.time_to_loss),
        (families.WINDOW, deadlines.window),
        (families.USED_RATIO, deadlines.used_ratio),
        (families.WORST_PARTITION, np.where(may_alert & (deadlines.partition >= 0), deadlines.partition, np.nan)),
    ):
        yield family.header
        for cause, which in applying.items():
            yield from lines(family, values[cause, which], known[which], last_label="," + labels(cause=cause.label))
