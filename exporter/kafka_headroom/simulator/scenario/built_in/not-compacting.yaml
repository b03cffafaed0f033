version: 1
description: Six compacted topics that do not shrink, each for a different reason. Ask `explain` about them.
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
