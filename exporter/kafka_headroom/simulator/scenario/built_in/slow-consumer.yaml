version: 1
description: A group reads at half the rate of the writes, so retention gains on it and overtakes it.
history: 1h
duration: 16h
at: 9h
speed: 360

topics:
  clicks:
    partitions: 2
    config:
      retention.ms: 21600000 # 6h
      segment.ms: 3600000 # 1h
    producer: {rate: 20}

groups:
  dashboard: {topics: [clicks]}
  warehouse: {topics: [clicks], reset: earliest}

events:
  - {at: 0, do: change_group, group: warehouse, speed: 0.5x, note: The database behind warehouse slows down.}

lessons:
  clicks:
    watch: >-
      warehouse never stops, yet its commit drifts to the edge of retention. Its time to loss is twice its headroom,
      and it loses records at 13h.
    why: >-
      It reads half an hour of records in each hour, so retention gains half an hour on it. Once overtaken it resets
      to the start of the log, and is overtaken again.
    prevent: >-
      More speed, so that it reads faster than the topic is written. More retention only buys time.
    fix:
      label: Let warehouse read at twice the write rate
      events:
        - {do: change_group, group: warehouse, speed: 2x}
