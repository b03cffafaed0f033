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
