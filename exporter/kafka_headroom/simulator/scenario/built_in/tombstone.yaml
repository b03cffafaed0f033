version: 1
description: A tombstone removes its key's older values, and itself stays for delete.retention.ms.
duration: 3m
at: 3m
speed: 5

topics:
  letters:
    config:
      cleanup.policy: compact
      segment.ms: 60000
      delete.retention.ms: 86400000 # 1d

events:
  - at: 0
    do: write
    topic: letters
    records:
      - {key: A, value: "1"}
      - {key: B, value: x}
      - {key: A, value: "2"}
      - {key: A, value: "3"}
      - {key: B, value: y}
      - {key: A, value: null}
      - {key: B, value: z}
  - at: 2m
    do: write
    topic: letters
    records: [{key: roll, value: r}]
    note: Another write closes the segment, so that the cleaner can take it.
  - {at: 3m, do: nothing, note: "A:null stays for a day, so that readers who hold A learn that it is gone."}

lessons:
  letters:
    watch: >-
      A is written three times and then deleted by a tombstone. After the write at 2m, all that is left of A is the
      tombstone, and of B its last value.
    why: >-
      A tombstone removes its key's older values like any newer record. It then stays for delete.retention.ms, so that
      readers who hold the key learn that it is gone.
    prevent: >-
      Nothing is wrong here. Keep delete.retention.ms longer than any reader's outage.
    fix:
      label: Skip a day, and write twice
      events:
        - {at: 1d 1m, do: write, topic: letters, records: [{key: C, value: x}]}
        - {at: 1d 3m, do: write, topic: letters, records: [{key: C, value: y}]}
