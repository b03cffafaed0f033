"""The field families: how consumers, producers and operators behave in production."""

from lab.backtest.field import consumers, jobs, operators, outages, streams, traffic

FIELD_FAMILIES = tuple(
    family for module in (consumers, streams, jobs, traffic, operators, outages) for family in module.FAMILIES
)
