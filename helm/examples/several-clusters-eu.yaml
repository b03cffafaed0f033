# One release for each cluster. This one also carries the rules and dashboards for all of them.
clusterName: eu
kafka:
  bootstrap: kafka.eu.example.com:9092
replicas: 2
settings:
  owners:
    payments:
      groups: billing-.*
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
networkPolicy:
  enabled: true
  from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  egress:
    - ports:
        - port: 9092
