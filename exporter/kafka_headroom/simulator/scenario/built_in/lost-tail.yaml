version: 1
description: A replica that was behind becomes the leader, and the newest records are gone before a stopped group read them.
history: 1h
duration: 2h
at: 1h 10m
speed: 120
brokers: 2

topics:
  shipments:
    config:
      retention.ms: 604800000 # 7d
      unclean.leader.election.enable: true
    producer: {rate: 5}

groups:
  labels: {topics: [shipments]}
  tracking: {topics: [shipments]}

events:
  - {at: 20m, do: change_group, group: labels, state: stopped, note: It has a week of headroom.}
  - at: 1h
    do: truncate
    topic: shipments
    drop: 6000
    note: The leader's disk fails, and a replica that is 20 minutes behind takes over.
  - {at: 90m, do: change_group, group: labels, state: running, note: It reads on from its commit and sees no error.}

lessons:
  shipments:
    watch: >-
      At 1h the end of the log falls back by 6,000 offsets. labels had not read them, and Losses records that. No
      countdown came before it.
    why: >-
      An unclean election makes a replica the leader although it lacks the newest records. Their offsets are then used
      again for other records, so no consumer sees a gap.
    prevent: >-
      unclean.leader.election.enable=false, with three replicas, min.insync.replicas=2 and acks=all. Findings warns of
      the setting from the start.
