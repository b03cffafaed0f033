meta:
  name: searches
  cluster: web
spec:
  partitions: 9
  replicationFactor: 3
  retentionMinutes: 360
  settings:
    cleanup.policy:
      - compact
      - delete
