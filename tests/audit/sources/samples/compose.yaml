services:
  kafka:
    environment:
      KAFKA_CREATE_TOPICS: "pings:2:1,users:1:1:compact"
  topics:
    entrypoint: [sh, -c]
    command: |
      kafka-topics --bootstrap-server kafka:9092 --list
      kafka-topics --bootstrap-server kafka:9092 --create --topic carts --partitions 3 \
        --replication-factor 1 --config retention.ms=3600000
