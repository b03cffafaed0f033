version: 1
description: An online shop with healthy groups, a slow one, one that stops, and some bad settings.
seed: 7
history: 3d
duration: 3h
at: 50m
speed: 60 # a simulated minute each second
latency: 5ms
brokers: 3
disk: 20GiB

topics:
  orders:
    partitions: 3
    config:
      retention.ms: 86400000 # 1d
      segment.ms: 14400000 # 4h
      min.insync.replicas: 2
    producer: {rate: 2, record_bytes: 600, daily_swing: 0.3, noise: 0.1}

  # The latest status of each order.
  order-status:
    partitions: 2
    config:
      cleanup.policy: compact
      segment.ms: 1200000 # 20m
      delete.retention.ms: 21600000 # 6h
      min.insync.replicas: 2
    producer: {rate: 1, record_bytes: 150, keys: 1500, tombstone_every: 25}

  # Coordinates are soon stale, so this one keeps half an hour.
  courier-location:
    partitions: 2
    config:
      retention.ms: 1800000 # 30m
      segment.ms: 300000 # 5m
      min.insync.replicas: 2
    producer: {rate: 10, record_bytes: 90, keys: 40}

  # Mistake: seven days in seconds, which Kafka reads as ten minutes.
  refunds:
    config:
      retention.ms: 604800
      min.insync.replicas: 2
    producer: {rate: 0.01, record_bytes: 400, bursts: {every: 1h, lasts: 1m}}

  # Mistake: the schema registry's store must be compacted, or schemas expire.
  _schemas:
    config:
      cleanup.policy: delete
      min.insync.replicas: 2

  # Mistakes: one replica, and readers that pause for ten minutes miss deletions.
  customers:
    replicas: 1
    config:
      cleanup.policy: compact
      delete.retention.ms: 600000 # 10m
      segment.ms: 86400000 # 1d

groups:
  billing: {topics: [orders], members: 3}
  warehouse: {topics: [orders, order-status], members: 2, kind: consumer}
  analytics: {topics: [orders], reset: earliest}
  order-tracker: {topics: [order-status], reset: earliest}
  live-map: {topics: [courier-location], members: 2}
  eta-estimator: {topics: [courier-location]}

events:
  - at: -3d
    do: write
    topic: _schemas
    records:
      - {key: orders-value/1, value: schema 1}
      - {key: order-status-value/1, value: schema 2}
      - {key: orders-value/2, value: schema 3}
  - at: -2d
    do: write
    topic: customers
    records:
      - {key: customer-1, value: bronze}
      - {key: customer-2, value: bronze}
      - {key: customer-1, value: silver}
      - {key: customer-3, value: gold}
      - {key: customer-2, value: null}
  - at: -20h
    do: change_group
    group: analytics
    speed: 0.2x
    note: A new release of analytics is five times too slow.
  - at: 25m
    do: change_group
    group: eta-estimator
    state: stopped
    note: eta-estimator is scaled to zero by mistake. Its topic keeps 30 minutes.

lessons:
  courier-location:
    watch: >-
      eta-estimator is scaled to zero at 25m, and loses records about half an hour later. Stop live-map to see it
      again.
    why: >-
      The topic keeps 30 minutes, and retention does not wait for readers.
    prevent: >-
      A retention that outlasts the time to notice and mend an outage. Review shows which topics fall short.
    fix:
      label: Start eta-estimator
      events:
        - {do: change_group, group: eta-estimator, state: running}
  orders:
    watch: >-
      analytics has been five times too slow for 20 hours. It is still running, and its deadline comes nearer.
    why: >-
      It reads 12 minutes of records in each hour, so retention gains 48 on it.
    prevent: >-
      An alert on its pace, and more speed before the headroom is used up.
    fix:
      label: Let analytics read at three times the write rate
      events:
        - {do: change_group, group: analytics, speed: 3x}
  refunds:
    watch: >-
      Records go minutes after they are written, although the topic was meant to keep a week.
    why: >-
      retention.ms=604800 is seven days in seconds. Kafka reads it as ten minutes.
    prevent: >-
      An audit in CI, which reports suspect-time-unit.
    fix:
      label: Set retention.ms to 7d
      events:
        - {do: alter_config, topic: refunds, config: {retention.ms: 604800000}}
