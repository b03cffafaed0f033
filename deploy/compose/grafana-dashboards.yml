apiVersion: 1
providers:
  - name: kafka-headroom
    folder: Kafka
    type: file
    options:
      path: /var/lib/grafana/dashboards
