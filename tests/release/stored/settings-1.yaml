scenario: stopped-consumer
timeout: 5s
exclude_groups: [console-consumer-.*, job-.*]
max_pairs: 500
kafka: {security.protocol: PLAINTEXT}
owners:
  payments: {groups: [billing, refunds-.*], topics: refunds}
assume:
  topics:
    events\..*: {retention.ms: 604800000}
  broker: {offsets.retention.minutes: 10080}
checks: {suspect-time-unit: error}
roles:
  state: [customers]
policy: {min_replication_factor: 3}
ignore:
  - {check: state-topic-unsafe, topics: _schemas, reason: It is being moved., expires: 2999-01-01}
approve:
  - {check: retention-reduced, topic: orders, change: "retention.ms: 604800000 -> 86400000", reason: Disks are full.}
paths:
  - {files: envs/prod, cluster: prod, kafka_version: "4.1", brokers: 6, longest_outage: 3d}
mappings:
  - {files: own/*.yaml, topics: topics.*, name: name, configs: settings}
