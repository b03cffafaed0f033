"""Each pair's nearest deadline, which the pages show and order by. It need not be that of its riskiest cause."""

from typing import NamedTuple

import numpy as np

from kafka_headroom.arrays import Floats, Ints
from kafka_headroom.model.forecast.consumer import Risk
from kafka_headroom.model.forecast.snapshot import Pairs


class Nearest(NamedTuple):
    """For each pair asked about."""

    cause: Ints  # -1 if none applies
    seconds: Floats  # the time to loss, or the headroom while there is no pace


def nearest(pairs: Pairs, indexes: Ints) -> Nearest:
    deadlines, risk = pairs.deadlines, pairs.risk[indexes]
    left, headroom = deadlines.time_to_loss[:, indexes], deadlines.headroom[:, indexes]
    seconds = np.where(deadlines.applies[:, indexes], np.where(np.isnan(left), headroom, left), np.nan)
    soonest = np.argmin(np.nan_to_num(seconds, nan=np.inf, posinf=np.inf), axis=0)
    places = np.arange(len(indexes))
    cause = np.where((risk <= Risk.WARNING) & np.isfinite(seconds[soonest, places]), soonest, pairs.cause[indexes])
    return Nearest(cause, np.where(cause < 0, np.where(risk == Risk.OK, np.inf, np.nan), seconds[cause, places]))


def nearest_first(pairs: Pairs) -> list[int]:
    """Lost pairs; those at risk, of either degree; unknown ones; and the rest."""
    order = pairs.riskiest_first
    risk = pairs.risk[order]
    seconds = np.where(risk == Risk.LOST, 0, nearest(pairs, order).seconds)
    return list(order[np.lexsort((seconds, np.where(risk == Risk.WARNING, Risk.CRITICAL, risk)))].tolist())
