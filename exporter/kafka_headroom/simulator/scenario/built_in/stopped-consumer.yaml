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
