version: 1
description: A group stops, retention deletes what it has not read, and its restart skips the rest.
history: 1h
duration: 36h
at: 20h
speed: 900

topics:
  orders:
    partitions: 2
    config:
      retention.ms: 86400000 # 1d
      segment.ms: 14400000 # 4h
    producer: {rate: 2}

groups:
  billing: {topics: [orders]}
  shipping: {topics: [orders]}

events:
  - {at: 2h, do: change_group, group: billing, state: stopped, note: A deployment of billing goes wrong.}
  - at: 34h
    do: change_group
    group: billing
    state: running
    note: Its commits are no longer in the log, and auto.offset.reset is latest.

lessons:
  orders:
    watch: >-
      billing stops at 2h, and its commit drifts to the edge of retention. It warns at 14h, is critical at 20h, and
      loses records at 27h. Its restart at 34h jumps over the rest.
    why: >-
      Retention deletes by age, whether or not a record was read. A commit that is no longer in the log makes the
      consumer go by auto.offset.reset, which is latest by default.
    prevent: >-
      Starting billing, or raising retention.ms, before the countdown ends. With auto.offset.reset=earliest it would
      have lost only what was deleted.
    fix:
      label: Raise retention.ms to 3d
      events:
        - {do: alter_config, topic: orders, config: {retention.ms: 259200000}}
