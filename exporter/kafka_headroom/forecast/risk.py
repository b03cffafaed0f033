"""The thresholds of the alerts, applied to deadlines, and since when a pair has been past them."""

from dataclasses import dataclass

import numpy as np

from kafka_headroom.arrays import Codes, Flags, Floats
from kafka_headroom.arrays.table import column
from kafka_headroom.forecast.tables import PairTable
from kafka_headroom.model.forecast import thresholds
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.model.forecast.snapshot import Deadlines


@dataclass
class PairRisks(PairTable):
    """Times are on the wall clock."""

    was_ok: Flags = column(False, np.bool_)  # since it was last at risk
    at_risk_since: Floats = column(np.nan)  # NaN while it is ok, and if it was at risk when first seen


def note_risks(pairs: PairRisks, risk: Codes, wall_time: float) -> None:
    at_risk, ok = risk <= Risk.WARNING, risk == Risk.OK
    pairs.at_risk_since[at_risk & pairs.was_ok], pairs.at_risk_since[ok] = wall_time, np.nan
    pairs.was_ok[at_risk], pairs.was_ok[ok] = False, True


def used_ratio(headroom: Floats, window: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(np.isposinf(headroom), 0, np.maximum(0, 1 - headroom / window))


def risk_of_each_cause(deadlines: Deadlines) -> Codes:
    left, window, used = deadlines.time_to_loss, deadlines.window, deadlines.used_ratio
    # A missed tombstone corrupts a reader's state, but only if there is one to miss, which cannot be seen.
    certain = (np.arange(len(Cause)) != Cause.TOMBSTONES)[:, None]
    critical = certain & (left < thresholds.CRITICAL_WINDOW_SHARE * window) & (left < thresholds.CRITICAL_SECONDS)
    warning = left < thresholds.WARNING_WINDOW_SHARE * window
    warning |= certain & (used > thresholds.NO_MARGIN_USED_RATIO)
    warning |= np.isnan(left) & (used > thresholds.WARNING_USED_RATIO)
    unknown = deadlines.applies & np.isnan(deadlines.headroom)
    unknown[Cause.SIZE] = False  # many services refuse sizes, and every pair there would be unknown for good
    choices = [Risk.CRITICAL, Risk.WARNING, Risk.UNKNOWN]
    return np.select([critical, warning, unknown], choices, Risk.OK).astype(np.int8)


def worst_cause(deadlines: Deadlines, risks: Codes) -> Codes:
    """By risk, then by least headroom; -1 if none applies."""
    candidates = deadlines.applies & (risks == risks.min(axis=0))
    headroom = np.nan_to_num(deadlines.headroom, nan=1e301, posinf=1e300)
    cause = np.argmin(np.where(candidates, headroom, np.inf), axis=0)
    return np.where(candidates.any(axis=0), cause, -1).astype(np.int8)
