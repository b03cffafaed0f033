"""Every check, in the order in which they run and are documented."""

from collections.abc import Mapping
from difflib import get_close_matches

from kafka_headroom.audit.checks.change import (
    compaction_added,
    compaction_removed,
    config_drift,
    keys_repartitioned,
    partitions_reduced,
    retention_reduced,
    topic_removed,
)
from kafka_headroom.audit.checks.file import (
    cleaner_disabled,
    compacted_state_expires,
    compaction_starved,
    duplicate_topic,
    history_compacted,
    ineffective_setting,
    invalid_name,
    invalid_value,
    inverted_compaction_lags,
    min_isr_above_replicas,
    misplaced_setting,
    no_compaction_deadline,
    no_spare_replica,
    policy_violation,
    removed_setting,
    retention_ignored,
    segment_outlasts_retention,
    short_retention,
    short_tombstone_retention,
    single_replica,
    size_undercuts_time,
    state_topic_unsafe,
    suspect_time_unit,
    tiering_conflict,
    tiny_segments,
    unclean_election,
    unknown_setting,
    unused_ignore,
)
from kafka_headroom.audit.checks.live import (
    ancient_timestamps,
    cleaner_stalled,
    future_timestamps,
    hanging_transaction,
    nothing_compacted,
    offsets_expire_first,
    reader_near_loss,
)
from kafka_headroom.audit.engine.check import Check

_MODULES = (
    invalid_value,
    invalid_name,
    unknown_setting,
    misplaced_setting,
    removed_setting,
    duplicate_topic,
    inverted_compaction_lags,
    tiering_conflict,
    min_isr_above_replicas,
    no_spare_replica,
    single_replica,
    unclean_election,
    retention_ignored,
    ineffective_setting,
    compacted_state_expires,
    suspect_time_unit,
    short_retention,
    size_undercuts_time,
    segment_outlasts_retention,
    tiny_segments,
    short_tombstone_retention,
    compaction_starved,
    no_compaction_deadline,
    history_compacted,
    state_topic_unsafe,
    cleaner_disabled,
    policy_violation,
    unused_ignore,
    cleaner_stalled,
    nothing_compacted,
    hanging_transaction,
    future_timestamps,
    ancient_timestamps,
    reader_near_loss,
    offsets_expire_first,
    retention_reduced,
    compaction_removed,
    compaction_added,
    partitions_reduced,
    keys_repartitioned,
    topic_removed,
    config_drift,
)
CHECKS: Mapping[str, Check] = {module.CHECK.name: module.CHECK for module in _MODULES}


def known_check(name: str) -> str:
    """The name itself. Raises ValueError, with the nearest one, if no check has it."""
    if name not in CHECKS:
        nearest = get_close_matches(name, CHECKS, n=1, cutoff=0)
        raise ValueError(f"no check is named {name!r}; the nearest is {nearest[0]}")
    return name
