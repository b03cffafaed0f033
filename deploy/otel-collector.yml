receivers:
  prometheus:
    config:
      scrape_configs:
        - job_name: kafka-headroom
          scrape_interval: 30s
          static_configs:
            - targets: ["127.0.0.1:9797"]
exporters:
  otlp_http:
    endpoint: http://127.0.0.1:4318
service:
  pipelines:
    metrics: {receivers: [prometheus], exporters: [otlp_http]}
