version: 1
description: Compaction keeps the latest status of each order, under the offset that it always had.
duration: 3m
at: 3m
speed: 5

topics:
  order-status:
    config:
      cleanup.policy: compact
      segment.ms: 60000

events:
  - {at: 0, do: write, topic: order-status, records: [{key: order-1, value: created}]}
  - {at: 10s, do: write, topic: order-status, records: [{key: order-2, value: created}]}
  - {at: 20s, do: write, topic: order-status, records: [{key: order-1, value: paid}]}
  - {at: 30s, do: write, topic: order-status, records: [{key: order-1, value: delivered}]}
  - at: 2m
    do: write
    topic: order-status
    records: [{key: roll, value: r}]
    note: The cleaner never touches the active segment, and only another write closes it.
