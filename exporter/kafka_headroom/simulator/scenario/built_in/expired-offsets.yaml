version: 1
description: A stopped group's commits expire long before its records do, and its restart skips them all.
history: 1d
duration: 9d
at: 6d 12h # Kafka does not tell when a group left, so one poll cannot see it coming. `demo` can.
speed: 5400

broker_config:
  offsets.retention.minutes: 10080 # 7d

topics:
  invoices:
    config:
      retention.ms: 2592000000 # 30d
      segment.ms: 172800000 # 2d
    producer: {rate: 0.1}

groups:
  accounting: {topics: [invoices]}
  archiver: {topics: [invoices]}

events:
  - {at: 2h, do: change_group, group: archiver, state: stopped, note: Thirty days of retention seem to leave time.}
  - at: 8d
    do: change_group
    group: archiver
    state: running
    note: Every record is still there, but the group has no commit, and auto.offset.reset is latest.
