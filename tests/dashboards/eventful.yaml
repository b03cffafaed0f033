version: 1
description: Something for every panel, and a group whose name is not a plain regular expression.
seed: 1
history: 3h
duration: 2d
speed: 120

topics:
  clicks:
    partitions: 2
    config: {retention.ms: 600000, segment.ms: 60000}
    producer: {rate: 5, record_bytes: 100}
  orders:
    config: {retention.ms: 86400000, retention.bytes: 50000000, segment.bytes: 1048576}
    producer: {rate: 2, record_bytes: 500}
  users:
    config: {cleanup.policy: compact}
    producer: {rate: 1, record_bytes: 100, keys: 50}
  _schemas:
    config: {cleanup.policy: delete}

groups:
  healthy: {topics: [clicks, orders, users]}
  "billing (v2)": {topics: [clicks, orders]}

events:
  - {at: 5m, do: change_group, group: "billing (v2)", state: stopped}
