# The other half of split-logs.yaml. It excludes the same pattern, so every topic is watched exactly once.
clusterName: main
kafka:
  bootstrap: kafka.example.com:9092
settings:
  exclude_topics: logs\..*
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
