version: 1
description: A reader that stops, loses records and then skips the rest.
seed: 3
history: 1h
duration: 3h
at: 100m
brokers: 2
broker_config: {offsets.retention.minutes: 1440}
topics:
  orders:
    partitions: 2
    config: {retention.ms: 3600000, segment.ms: 600000}
    producer: {rate: 1, record_bytes: 100}
groups:
  billing: {topics: [orders], commit_every: 10s, reset: latest}
  mailer: {topics: [orders]}
  search: {topics: [orders], kind: consumer, speed: 0.9x}
events:
  - {at: 10m, do: change_group, group: billing, state: stopped, note: billing stops.}
  - {at: 60m, do: change_group, group: mailer, state: stopped}
  - {at: 105m, do: change_group, group: billing, state: running}
