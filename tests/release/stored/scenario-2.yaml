version: 1
description: A group that loses, skips and is rewound; a log that loses its tail; a stuck partition.
history: 1h
duration: 3h
at: 100m
disk: 500GiB
topics:
  orders:
    partitions: 2
    config: {retention.ms: 3600000, segment.ms: 600000}
    producer: {rate: 1, record_bytes: 100, partition_weights: [2]}
  audit:
    producer: {rate: 1}
groups:
  billing: {topics: [orders], commit_every: 10s}
  mailer: {topics: [orders]}
  archiver: {topics: [audit]}
events:
  - {at: 10m, do: change_group, group: billing, state: stopped}
  - {at: 20m, do: change_group, group: archiver, state: stopped}
  - {at: 40m, do: truncate, topic: audit, drop: 300}
  - {at: 60m, do: change_group, group: mailer, stuck_partitions: [1]}
  - {at: 90m, do: change_group, group: billing, state: running}
  - {at: 94m, do: change_group, group: billing, state: stopped}
  - {at: 96m, do: commit, group: billing, topic: orders, partition: 1, offset: 6000}
  - {at: 99m, do: change_group, group: billing, state: running}
lessons:
  orders:
    watch: The commits of billing.
    why: Retention does not wait for readers.
    prevent: A longer retention.
    fix:
      label: Keep a day
      events: [{do: alter_config, topic: orders, config: {retention.ms: 86400000}}]
