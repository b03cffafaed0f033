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

lessons:
  order-status:
    watch: >-
      Four records are written in the first 30 seconds. At 2m a fifth closes their segment, and the two older values
      of order-1 go. The others keep their offsets.
    why: >-
      Compaction keeps the last value of each key, and works only on closed segments. A segment closes on the first
      write after segment.ms, not by itself.
    prevent: >-
      Nothing is wrong here. A reader that needs every status, and not only the last, needs cleanup.policy=delete.
