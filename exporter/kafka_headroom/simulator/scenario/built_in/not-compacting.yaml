version: 1
description: Six compacted topics that do not shrink, each for a different reason.
history: 2d
duration: 10m
speed: 600
brokers: 3

broker_config:
  log.cleanup.policy: compact
  min.insync.replicas: 2

topics:
  # Ten keys are rewritten, but all in one segment, which stays open for seven days.
  open-segment:
    producer: {rate: 0.05, keys: 10}

  # Segments close, but the new ones do not yet outweigh the clean ones.
  dirty-ratio:
    config:
      segment.ms: 1800000 # 30m
    producer: {rate: 0.05, keys: 2500}

  # The old values are gone, and the tombstones stay for seven days.
  kept-tombstones:
    config:
      segment.ms: 3600000 # 1h
      delete.retention.ms: 604800000 # 7d
      min.cleanable.dirty.ratio: 0.01

  # Written without keys, then switched to compaction.
  keyless:
    config:
      cleanup.policy: delete
    producer: {rate: 0.05, keys: none}

  # The cleaner runs, and finds no key twice.
  unique-keys:
    config:
      segment.ms: 3600000 # 1h
      min.cleanable.dirty.ratio: 0.01
    producer: {rate: 1, keys: unique}

  # Broker 3 cleans more slowly than this is written, so its replica outgrows the other two.
  slow-cleaner:
    config:
      segment.bytes: 52428800 # 50 MiB
      segment.ms: 3600000 # 1h
    producer: {rate: 100, record_bytes: 1000, keys: 2000}

events:
  - {at: -1d, do: set_cleaner, broker: 3, bytes_per_second: 51200}
  - at: -6h
    do: write
    topic: kept-tombstones
    records:
      - {key: cart-1, value: open}
      - {key: cart-2, value: open}
      - {key: cart-3, value: open}
      - {key: cart-4, value: open}
      - {key: cart-1, value: null}
      - {key: cart-2, value: null}
      - {key: cart-3, value: null}
  - {at: -1h, do: alter_config, topic: keyless, config: {cleanup.policy: compact}}
  - {at: -30m, do: write, topic: kept-tombstones, records: [{key: cart-5, value: open}]}

lessons:
  open-segment:
    watch: >-
      Ten keys are written again and again, and no value is ever removed. Close segments sooner, and a pass leaves ten
      records of the first. From then on only the last hour waits, which is normal.
    why: >-
      The cleaner never touches the active segment, which by default stays open for seven days or 1 GiB.
    prevent: >-
      A shorter segment.ms, or a max.compaction.lag.ms.
    fix:
      label: Close segments after an hour
      events:
        - {do: alter_config, topic: open-segment, config: {segment.ms: 3600000}}
  dirty-ratio:
    watch: >-
      Segments close, but stay as they are. Lower the ratio: a pass starts, and the gap grows.
    why: >-
      A pass starts only when the segments that were never cleaned are more than min.cleanable.dirty.ratio of the log,
      which is half by default.
    prevent: >-
      A lower ratio, which costs more disk I/O, or a max.compaction.lag.ms.
    fix:
      label: Lower the ratio to 0.01
      events:
        - {do: alter_config, topic: dirty-ratio, config: {min.cleanable.dirty.ratio: 0.01}}
  kept-tombstones:
    watch: >-
      Three carts are deleted, and their tombstones are still there. Only time removes them: skip ahead, and they go
      with the next pass.
    why: >-
      The first pass stamps a tombstone with its deadline, delete.retention.ms later. Lowering the setting afterwards
      does not move that.
    prevent: >-
      A shorter delete.retention.ms from the start, but never shorter than a reader's longest outage.
    fix:
      label: Skip seven days, and write twice
      events:
        - {at: 7d 1h, do: write, topic: kept-tombstones, records: [{key: cart-6, value: open}]}
        - {at: 7d 3h, do: write, topic: kept-tombstones, records: [{key: cart-7, value: open}]}
        - {at: 7d 4h, do: nothing}
  keyless:
    watch: >-
      The end of the log has stood still since the policy was changed, since every write is refused. Change it
      back, and records arrive again.
    why: >-
      A compacted topic takes no record without a key, and the cleaner drops those that it already holds.
    prevent: >-
      kafka-headroom plan, which reads the records before such a change and warns of it.
    fix:
      label: Change the policy back to delete
      events:
        - {do: alter_config, topic: keyless, config: {cleanup.policy: delete}}
  unique-keys:
    watch: >-
      The cleaner runs every hour and removes nothing, so the log grows for ever. Let records expire, and the clock
      jumps a day ahead to where the log's start moves. It takes that long because the cleaner has merged the old
      records into one segment, which goes only when its newest record expires.
    why: >-
      Compaction removes a record only when its key is written again, and here no key ever is.
    prevent: >-
      Keys that name what a record describes. Events, whose keys never repeat, need cleanup.policy=delete.
    fix:
      label: Let records expire after a day
      events:
        - {do: alter_config, topic: unique-keys, config: {cleanup.policy: delete, retention.ms: 86400000}}
        - {at: 1d 1h, do: nothing}
  slow-cleaner:
    watch: >-
      The log drawn here is broker 3's, and keeps growing while the other replicas stay small. Lift the throttle, and
      it shrinks.
    why: >-
      Each broker cleans its own replica. The cleaner of broker 3 is throttled to less than the topic is written.
    prevent: >-
      More log.cleaner.threads, a higher log.cleaner.io.max.bytes.per.second, and an alert on the cleaner's own
      metrics.
    fix:
      label: Lift the throttle on broker 3
      events:
        - {do: set_cleaner, broker: 3}
