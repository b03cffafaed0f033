global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - rules/*.yml
scrape_configs:
  - job_name: kafka-headroom
    static_configs:
      - targets: ["kafka-headroom:9797"]
        labels: {kafka_cluster: local}
      - targets: ["demo:9797"]
        labels: {kafka_cluster: demo}
