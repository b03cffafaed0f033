"""Counting the outcomes. A run is harmless or losing by what happened in it, whatever its family intended."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kafka_headroom.text.units import MINUTE
from lab.backtest.play import Outcome

ENOUGH_NOTICE = 5 * MINUTE


@dataclass(frozen=True)
class Score:
    harmless: list[Outcome]
    losing: list[Outcome]
    false_warnings: list[Outcome]
    false_pages: list[Outcome]
    missed: list[Outcome]
    deleted_by_retention: list[Outcome]
    unrecorded: list[Outcome]
    falsely_proven: list[Outcome]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], rule: str) -> "Score":
        harmless, losing = [each for each in outcomes if not each.loses], [each for each in outcomes if each.loses]
        deleted = [each for each in losing if not each.family.tombstones]
        return cls(
            harmless=harmless,
            losing=losing,
            false_warnings=[each for each in harmless if not math.isnan(each.warned_at[rule])],
            false_pages=[each for each in harmless if not math.isnan(each.paged_at[rule])],
            missed=[each for each in losing if not each.notice(rule) >= ENOUGH_NOTICE],
            deleted_by_retention=deleted,
            unrecorded=[each for each in deleted if not each.in_ledger],
            falsely_proven=[each for each in harmless if each.proven],
        )

    def meets_targets(self) -> bool:
        return (
            not self.false_pages
            and not self.falsely_proven
            and len(self.false_warnings) < 0.01 * len(self.harmless)
            and len(self.missed) <= 0.01 * len(self.losing)
            and len(self.unrecorded) <= 0.02 * len(self.deleted_by_retention)
        )
