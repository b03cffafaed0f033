"""Our ages beside the timestamps that were written."""

import re
from dataclasses import dataclass

from benchmarks.cost.contenders import Span
from benchmarks.cost.stage import Flow

_AGE = re.compile(r'^kafka_headroom_lag_seconds\{consumergroup="([^"]*)",topic="([^"]*)".*\} (\S+)$', re.MULTILINE)
YOUNG = 300  # seconds; below this an age is promised only within the interval


@dataclass(frozen=True)
class Misses:
    """Pairs whose age is absent or out of tolerance."""

    of_all: int
    of_riskiest: int  # those that are hours behind


def misses(text: str, flow: Flow, poll: Span, interval: float) -> Misses:
    ages = {(group, topic): float(value) for group, topic, value in _AGE.findall(text)}

    def right(age: float | None, written: float | None) -> bool:
        if age is None or written is None:
            return age == 0
        least, most = poll.began - written, poll.ended - written
        slack = interval if most < YOUNG else 0.01 * least
        return least - slack <= age <= most + slack

    wrong = [pair for pair, written in flow.oldest_unread().items() if not right(ages.get(pair), written)]
    return Misses(len(wrong), sum(group in flow.contents.behind for group, _ in wrong))
