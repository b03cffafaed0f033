- id: kafka-headroom-audit
  name: Audit Kafka topics
  description: Finds topic settings that the broker refuses or that lose data.
  entry: kafka-headroom audit --allow-empty
  language: python
  types: [text]
  # Files that are audited together share broker defaults and are checked for duplicates.
  require_serial: true
