version: 1
description: What no built-in scenario has, such as refused requests, a topic made again and a rewind.
history: 90m
duration: 3h
brokers: 2
broker_config: {offsets.retention.minutes: 100}
topics:
  orders: {partitions: 2, replicas: 1, config: {retention.ms: 3600000, segment.ms: 300000}, producer: {rate: 4}}
  clicks: {config: {retention.ms: -1, retention.bytes: 4194304, segment.bytes: 1048576}, producer: {rate: 5, record_bytes: 200}}
  prices: {config: {cleanup.policy: compact, delete.retention.ms: 3600000, segment.ms: 300000}, producer: {rate: 1, keys: 50}}
  payments: {}
groups:
  billing: {topics: [orders, prices]}
  search: {topics: [orders], kind: consumer, delay: 20m}
  archive: {topics: [clicks], kind: standalone, reset: earliest}
  ledger: {topics: [payments]}
events:
  - {at: 5m, do: change_group, group: billing, state: stopped}
  - {at: 6m, do: change_group, group: ledger, state: hung}
  - {at: 7m, do: write, topic: payments, records: [{key: k, value: v, transactional: true}, {marker: commit}]}
  - {at: 8m, do: change_group, group: archive, speed: 0.2x}
  - {at: 20m, do: set_faults, refused_apis: [DescribeLogDirs, Fetch]}
  - {at: 35m, do: clear_faults}
  - {at: 40m, do: set_faults, denied_groups: [billing]}
  - {at: 45m, do: clear_faults}
  - {at: 50m, do: set_faults, unreachable: true}
  - {at: 65m, do: clear_faults}
  - {at: 70m, do: stop_broker, broker: 2}
  - {at: 75m, do: start_broker, broker: 2}
  - {at: 80m, do: set_faults, denied_topics: [clicks], hidden_configs: [prices]}
  - {at: 88m, do: clear_faults}
  - {at: 90m, do: change_group, group: billing, state: running}
  - {at: 95m, do: change_group, group: billing, state: stopped}
  - {at: 97m, do: commit, group: billing, topic: orders, offset: 18000}
  - {at: 100m, do: change_group, group: billing, state: running}
  - {at: 110m, do: alter_config, topic: orders, config: {retention.ms: 900000}}
  - {at: 130m, do: add_partitions, topic: orders, count: 3}
  - {at: 140m, do: delete_topic, topic: prices}
  - {at: 141m, do: create_topic, topic: prices, producer: {rate: 1}}
  - {at: 150m, do: change_group, group: search, state: stopped}
  - {at: 160m, do: delete_group, group: search}
