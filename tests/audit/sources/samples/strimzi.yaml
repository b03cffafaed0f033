# Topics of the shop.
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: order-status
  labels:
    strimzi.io/cluster: shop
spec:
  topicName: order_status
  partitions: 6
  replicas: 3
  config:
    cleanup.policy: compact
    min.cleanable.dirty.ratio: 0.1
    max.compaction.lag.ms: 9223372036854775807
    unclean.leader.election.enable: false
---
apiVersion: v1
kind: List
items:
  - apiVersion: kafka.strimzi.io/v1
    kind: KafkaTopic
    metadata:
      name: orders
    spec:
      partitions: 12
      config:
        retention.ms: "604800000"
