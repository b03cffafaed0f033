version: 1
description: A partition is added while a group is stopped, and the group never reads what was written to it meanwhile.
history: 1h
duration: 8h
at: 5h
speed: 240

topics:
  payments:
    partitions: 2
    config:
      retention.ms: 604800000 # 7d
    producer: {rate: 2}

groups:
  fraud-check: {topics: [payments]}
  ledger: {topics: [payments], speed: 4x}

events:
  - {at: 30m, do: change_group, group: ledger, state: stopped, note: ledger stops for a migration of its database.}
  - {at: 1h, do: add_partitions, topic: payments, count: 1, note: Another team adds a partition. ledger has no commit on it.}
  - at: 6h
    do: change_group
    group: ledger
    state: running
    note: It resumes the old partitions from its commits, and begins the new one at its end.

lessons:
  payments:
    watch: >-
      ledger stops at 30m, and partition 2 appears at 1h. Its lag counts that partition although it has no commit
      there. At 6h it restarts, and Losses has the range that it jumped over, with the rewind.
    why: >-
      On a partition without a commit a consumer goes by auto.offset.reset, which is latest by default. Kafka's own
      tools show no lag there.
    prevent: >-
      auto.offset.reset=earliest, or a commit of 0 on the new partition before the group starts.
    fix:
      label: Give ledger auto.offset.reset=earliest
      events:
        - {do: change_group, group: ledger, reset: earliest}
