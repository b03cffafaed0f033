version: 1
description: A topic promises seven days, but its size limit holds six hours, and a stopped group finds out.
history: 12h
duration: 9h
at: 5h 30m
speed: 240

topics:
  app-logs:
    partitions: 2
    config:
      retention.ms: 604800000 # 7d
      retention.bytes: 1073741824 # 1 GiB
      segment.bytes: 134217728 # 128 MiB
    producer: {rate: 50, record_bytes: 1000, keys: none}

groups:
  alerting: {topics: [app-logs]}
  indexer: {topics: [app-logs]}

events:
  - {at: 30m, do: change_group, group: indexer, state: stopped, note: Seven days seem plenty for a day of maintenance.}

lessons:
  app-logs:
    watch: >-
      indexer stops at 30m. Its headroom is six hours, not seven days, and its cause is the size limit. It loses
      records at 6h 40m.
    why: >-
      retention.bytes applies to each partition, and whichever limit is reached first deletes. At 50 kB a second, 1
      GiB is six hours.
    prevent: >-
      A retention.bytes that holds the whole of retention.ms at the peak rate, or none. Findings tells of the mismatch
      before any group stops.
    fix:
      label: Raise retention.bytes to 30 GiB
      events:
        - {do: alter_config, topic: app-logs, config: {retention.bytes: 32212254720}}
