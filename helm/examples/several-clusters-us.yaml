# Every further cluster: see several-clusters-eu.yaml.
clusterName: us
kafka:
  bootstrap: kafka.us.example.com:9092
replicas: 2
serviceMonitor: {enabled: true}
