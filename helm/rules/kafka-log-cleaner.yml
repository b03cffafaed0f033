# These metrics come from the brokers' JMX exporter: see docs/alerts.md. Needs Prometheus 2.42 or later.
# Each alert stands for a cluster, and its description names the brokers.
groups:
  - name: kafka-headroom.cleaner
    rules:
      - alert: KafkaLogCleanerDead
        expr: |
          sum by (job, namespace, kafka_cluster) (kafka_log_logcleaner_deadthreadcount) > 0
        for: 2m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: A log cleaner thread has died
          description: >-
            Compacted topics, __consumer_offsets among them, can grow until the disk is full. Save the cleaner's log,
            then restart these brokers one at a time:
            {{- range printf "kafka_log_logcleaner_deadthreadcount{job=%q, namespace=%q, kafka_cluster=%q} > 0"
            $labels.job $labels.namespace $labels.kafka_cluster | query | sortByLabel "instance" }}
            {{ or .Labels.pod .Labels.instance }}{{ end }}
          runbook_url: >-
            ${runbookBase}/KafkaLogCleanerDead.md

      - alert: KafkaLogCleanerStalled
        expr: |
          max by (job, namespace, kafka_cluster) (kafka_log_logcleanermanager_time_since_last_run_ms) / 1000
            > ${cleanerStalledSeconds}
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: The log cleaner has not looked for work for {{ $value | humanizeDuration }}
          description: >-
            One long pass may be holding up every other compacted partition. Read the cleaner's log on:
            {{- range printf "kafka_log_logcleanermanager_time_since_last_run_ms{job=%q, namespace=%q, kafka_cluster=%q}
            / 1000 > ${cleanerStalledSeconds}"
            $labels.job $labels.namespace $labels.kafka_cluster | query | sortByLabel "instance" }}
            {{ or .Labels.pod .Labels.instance }}{{ end }}
          runbook_url: >-
            ${runbookBase}/KafkaLogCleanerStalled.md

      - alert: KafkaPartitionsUncleanable
        expr: |
          sum by (job, namespace, kafka_cluster) (kafka_log_logcleanermanager_uncleanable_partitions_count) > 0
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: The log cleaner has given up on some partitions
          description: >-
            Replicas that get neither compaction nor retention until a restart: {{ $value }}. Search the cleaner's
            log for "uncleanable" on:
            {{- range printf "sum by (instance, pod)
            (kafka_log_logcleanermanager_uncleanable_partitions_count{job=%q, namespace=%q, kafka_cluster=%q}) > 0"
            $labels.job $labels.namespace $labels.kafka_cluster | query | sortByLabel "instance" }}
            {{ or .Labels.pod .Labels.instance }}{{ end }}
          runbook_url: >-
            ${runbookBase}/KafkaPartitionsUncleanable.md
