"""A time to loss of many years is what a pace just under 1 gives, and no deadline to show."""

from kafka_headroom.text.units import YEAR

NOT_AT_THIS_PACE = "not at this pace"


def is_far_off(time_to_loss: float, headroom: float | None) -> bool:
    """A stopped group on a topic that keeps years of records has a real deadline."""
    return time_to_loss > max(YEAR, 2 * (headroom or 0))
