# One large cluster in two releases with the same clusterName. This one takes the topics that match.
clusterName: main
kafka:
  bootstrap: kafka.example.com:9092
settings:
  topics: logs\..*
serviceMonitor: {enabled: true}
