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

lessons:
  invoices:
    watch: >-
      archiver stops at 2h. Its deadline is 7 days away, not 30, and its cause is the life of its commit. After that
      it has no commit, and at 8d it starts at the end of the log.
    why: >-
      Brokers delete the commits of a group that has been empty for offsets.retention.minutes, however long the topic
      keeps its records.
    prevent: >-
      An offsets.retention.minutes as long as the longest retention, or auto.offset.reset=earliest. The records are
      still there, so the rewind in Losses gets them back.
    fix:
      label: Start archiver now
      events:
        - {do: change_group, group: archiver, state: running}
