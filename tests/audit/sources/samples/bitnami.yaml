kafka:
  provisioning:
    enabled: true
    numPartitions: 2
    replicationFactor: 3
    topics:
      - name: emails
        config:
          retention.ms: "172800000"
      - name: texts
        partitions: 5
