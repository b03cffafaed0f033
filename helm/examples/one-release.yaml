# Several clusters in one process. The Secret has the keys prod.properties and edge.properties.
kafka:
  existingSecret: kafka-logins
  existingSecretKey: ""
settings:
  exclude_groups: console-consumer-.*
  clusters:
    prod:
      bootstrap: kafka.prod.example.com:9093
      client_config: /etc/kafka-headroom/kafka/prod.properties
    edge:
      bootstrap: kafka.edge.example.com:9093
      client_config: /etc/kafka-headroom/kafka/edge.properties
      interval: 2m
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
