version: 1
description: Newer values in one segment remove older ones from another, and the cleaner merges the two.
duration: 5m
at: 5m
speed: 10

topics:
  letters:
    config:
      cleanup.policy: compact
      segment.ms: 60000
      # At the default of 0.5 the second pass would wait: two new records do not outweigh two clean ones.
      min.cleanable.dirty.ratio: 0.1

events:
  - at: 0
    do: write
    topic: letters
    records: [{key: A, value: "1"}, {key: B, value: "1"}, {key: A, value: "2"}]
  - at: 2m
    do: write
    topic: letters
    records: [{key: B, value: "2"}, {key: A, value: "3"}]
    note: Values in the active segment remove nothing yet.
  - at: 4m
    do: write
    topic: letters
    records: [{key: roll, value: r}]
    note: Another write closes the second segment.

lessons:
  letters:
    watch: >-
      After 2m the first segment is cleaned, but keeps A and B although newer values exist. At 4m the second closes,
      those older values go, and the two segments become one.
    why: >-
      The cleaner does not look into the active segment, so a value there removes nothing.
    prevent: >-
      Nothing is wrong here. A reader must expect more than one value of a key. max.compaction.lag.ms bounds how long,
      while writes go on.
