"""What a change lets the broker delete, in a sentence."""

from collections.abc import Sequence

from kafka_headroom.model.audit.live import Impact
from kafka_headroom.text.units import plural

_GROUPS_NAMED = 5
_HIDDEN = "Whether they were read cannot be told: some groups or readers cannot be seen now."


def impact_words(impact: Impact | None) -> str:
    if impact is None:
        return "What that deletes could not be measured."
    lets = f"That lets the broker delete {'about' if impact.estimated else 'up to'}"
    if impact.unsure_groups and not impact.unread_by_group:
        return f"{lets} {plural(impact.deleted_offsets, 'offset')}. {unsure_words(impact.unsure_groups)}"
    if impact.hidden_groups and not impact.unread_by_group:
        return f"{lets} {plural(impact.deleted_offsets, 'offset')}. {_HIDDEN}"
    if not impact.unread_by_group:
        read = f"{lets} {plural(impact.deleted_offsets, 'offset')}, none of them unread."
        return read if impact.deleted_offsets else "No record is past the new limit now."
    worst_first = sorted(impact.unread_by_group.items(), key=lambda item: (-item[1], item[0]))
    named = [f"{plural(count, 'unread offset')} of group {group}" for group, count in worst_first[:_GROUPS_NAMED]]
    if len(worst_first) > _GROUPS_NAMED:
        named.append(f"those of {plural(len(worst_first) - _GROUPS_NAMED, 'more group')}")
    return f"{lets} {', '.join(named)}."


def unsure_words(groups: Sequence[str]) -> str:
    more = f" and {plural(len(groups) - _GROUPS_NAMED, 'more group')}" if len(groups) > _GROUPS_NAMED else ""
    names = ", ".join(groups[:_GROUPS_NAMED]) + more
    return f"Whether {names} read them cannot be told: some are on partitions without a known position."
