settings:
  topics:
    defaults:
      replication: 3
topics:
  shipments:
    partitions: 6
    configs:
      retention.ms: 259200000
  labels:
    partitions: 1
    replication: 2
