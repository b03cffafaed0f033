asyncapi: 3.0.0
channels:
  priceChanged:
    address: prices
    bindings:
      kafka:
        partitions: 10
        replicas: 3
        topicConfiguration:
          cleanup.policy: [compact, delete]
  healthCheck:
    address: /health
