apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: schemas
  labels: {strimzi.io/cluster: prod}
spec:
  topicName: _schemas
  partitions: 1
  replicas: 3
  config:
    cleanup.policy: delete
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: refunds
  labels: {strimzi.io/cluster: prod}
spec:
  partitions: 3
  replicas: 3
  config:
    retention.ms: 604800
