- id: kafka-headroom-audit
  name: Audit Kafka topics
  description: Finds topic settings that the broker refuses or that lose data, and changes since HEAD that do.
  entry: kafka-headroom audit --allow-empty --new-only --base HEAD
  language: python
  # pre-commit would not name a deleted file, so the whole repository is compared.
  pass_filenames: false
  always_run: true
