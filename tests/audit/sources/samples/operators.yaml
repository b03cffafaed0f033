apiVersion: kafka.nais.io/v1
kind: Topic
metadata:
  name: parcels
  namespace: post
spec:
  pool: post-prod
  config:
    partitions: 2
    replication: 3
    retentionHours: 72
    localRetentionHours: -2
    minCleanableDirtyRatioPercent: 25%
---
apiVersion: platform.confluent.io/v1beta1
kind: KafkaTopic
metadata:
  name: invoices
spec:
  partitionCount: 4
  replicas: 3
  kafkaClusterRef:
    name: billing
  configs:
    retention.ms: "86400000"
---
apiVersion: aiven.io/v1alpha1
kind: KafkaTopic
metadata:
  name: refunds
spec:
  serviceName: billing
  partitions: 5
  replication: 2
  config:
    retention_bytes: 1000000000
---
apiVersion: cluster.redpanda.com/v1alpha2
kind: Topic
metadata:
  name: stock
spec:
  overwriteTopicName: stock_levels
  partitions: 6
  replicationFactor: 3
  additionalConfig:
    cleanup.policy: compact
---
apiVersion: topic.kafka.crossplane.io/v1alpha1
kind: Topic
metadata:
  name: returns
  annotations:
    crossplane.io/external-name: shop.returns
spec:
  forProvider:
    partitions: 7
    replicationFactor: 3
    config:
      segment.ms: "3600000"
---
apiVersion: kafka.banzaicloud.io/v1alpha1
kind: KafkaTopic
metadata:
  name: reviews
spec:
  name: product-reviews
  partitions: 8
  replicationFactor: -1
---
apiVersion: kafka.jikkou.io/v1beta2
kind: KafkaTopicList
items:
  - metadata:
      name: baskets
    spec:
      partitions: 9
      replicas: 3
      configs:
        retention.ms: 1000
        compression.type: zstd
      configMapRefs:
        - day
---
apiVersion: core.jikkou.io/v1beta2
kind: ConfigMap
metadata:
  name: day
data:
  retention.ms: 86400000
