"""Every check, in the order in which they run and are documented."""

from importlib import import_module

from kafka_headroom.audit.engine.check import Check

_MODULES = (
    "file.invalid_value",
    "file.invalid_name",
    "file.unknown_setting",
    "file.misplaced_setting",
    "file.removed_setting",
    "file.duplicate_topic",
    "file.inverted_compaction_lags",
    "file.tiering_conflict",
    "file.min_isr_above_replicas",
    "file.no_spare_replica",
    "file.single_replica",
    "file.unclean_election",
    "file.retention_ignored",
    "file.ineffective_setting",
    "file.compacted_state_expires",
    "file.suspect_time_unit",
    "file.short_retention",
    "file.zero_size_limit",
    "file.size_undercuts_time",
    "file.segment_outlasts_retention",
    "file.tiny_segments",
    "file.short_tombstone_retention",
    "file.compaction_starved",
    "file.no_compaction_deadline",
    "file.history_compacted",
    "file.state_topic_unsafe",
    "file.cleaner_disabled",
    "file.policy_violation",
    "file.unused_ignore",
    "live.cleaner_stalled",
    "live.nothing_compacted",
    "live.hanging_transaction",
    "live.future_timestamps",
    "live.ancient_timestamps",
    "live.reader_near_loss",
    "live.offsets_expire_first",
    "change.retention_reduced",
    "change.compaction_removed",
    "change.compaction_added",
    "change.partitions_reduced",
    "change.keys_repartitioned",
    "change.topic_removed",
    "change.unread_change",
    "change.config_drift",
)
_ALL: list[Check] = [import_module(f"{__package__}.{module}").CHECK for module in _MODULES]
CHECKS = {check.name: check for check in _ALL}
