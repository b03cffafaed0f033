apiVersion: v2
name: kafka-headroom
description: How long until a Kafka consumer group loses unread records, what it has lost, and which topic settings will hurt
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [kafka, prometheus, retention, compaction]
