"""The series of each consumer group on each topic."""

from collections.abc import Iterator, Sequence

import numpy as np

from kafka_headroom.arrays import Ints
from kafka_headroom.metrics.series import PREFIX, Latest, Texts, family, header, labels, lines
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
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
        for name, meaning, values, which in (
            ("lag_offsets", "Offsets that are unread and still in the log.", pairs.lag_offsets, present),
            ("lag_seconds", "Age of the oldest unread record.", pairs.lag_seconds, present),
            (
                "last_active_timestamp_seconds",
                "When the group was last seen assigned to the topic or committing on it.",
                pairs.last_active,
                exported,
            ),
            (
                "lost_offsets_total",
                "Offsets proven deleted before the group committed them, since the exporter started.",
                pairs.lost_offsets_total,
                exported,
            ),
        ):
            yield from family(PREFIX + name, meaning, values[which], known[which])

        name = PREFIX + "last_loss_timestamp_seconds"
        yield header(name, "When a range of lost offsets last grew.")
        for certainty, times in (("proven", pairs.last_proven_loss), ("suspected", pairs.last_suspected_loss)):
            yield from lines(name, times[exported], known[exported], last_label="," + labels(certainty=certainty))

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
    for name, meaning, values, digits in (
        ("seconds", "How long the group could stand still before an unread record can go.", deadlines.headroom, 3),
        ("time_to_loss_seconds", "The same deadline at the group's recent pace.", deadlines.time_to_loss, 3),
        ("window_seconds", "The whole allowance that the cause gives.", deadlines.window, 3),
        ("used_ratio", "The share of the window that is used up.", deadlines.used_ratio, 6),
    ):
        yield header(PREFIX + name, meaning)
        for cause, which in applying.items():
            last_label = "," + labels(cause=cause.label)
            yield from lines(PREFIX + name, values[cause, which], known[which], last_label=last_label, digits=digits)
