# Needs Prometheus 2.42 or later. Every rule aggregates replicas away, so that they give one alert.
# Annotations look up what may change while an alert fires, such as its worst partition.
# A pair is SEEN if any replica has its kafka_headroom_last_active_timestamp_seconds.
groups:
  - name: kafka-headroom.consumers
    rules:
      # A firing warning lasts until time to loss is half as much again, unless it has become a page. The last branch
      # holds it while no replica can see the cluster, with the value -1.
      - alert: KafkaLagNearRetention
        expr: |
          min by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            kafka_headroom_time_to_loss_seconds < ${warningWindowShare} * kafka_headroom_window_seconds
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          or
          min by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            kafka_headroom_time_to_loss_seconds < 1.5 * ${warningWindowShare} * kafka_headroom_window_seconds
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          and on (job, namespace, kafka_cluster, consumergroup, topic, cause)
            ALERTS{alertname="KafkaLagNearRetention", severity="warning", alertstate="firing"}
          unless on (job, namespace, kafka_cluster, consumergroup, topic, cause)
            ALERTS{alertname="KafkaLagNearRetention", severity="critical", alertstate="firing"}
          or
          -max by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            ALERTS{alertname="KafkaLagNearRetention", severity="warning", alertstate="firing"}
            and on (job, namespace, kafka_cluster) last_over_time(kafka_headroom_up[1d])
            unless on (job, namespace, kafka_cluster) kafka_headroom_up == 1
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Group {{ $labels.consumergroup }} is losing ground on {{ $labels.topic }}
          description: >-
            {{ if lt $value 0.0 }}The exporter can no longer see it, so it is not known how long it has
            {{- else }}At its present pace it has {{ $value | humanizeDuration }}{{ end }} until
            {{ if eq $labels.cause "size" }}retention.bytes can delete unread records. Raise retention.bytes
            {{- else if eq $labels.cause "tombstones" }}compaction can drop deletes that it has not read. Raise delete.retention.ms to save those that are not compacted yet
            {{- else if eq $labels.cause "offsets" }}its commits can expire. Save its offsets
            {{- else }}retention.ms can delete unread records. Raise retention.ms{{ end }}.${worstPartition}
            ${findExporter}For the steps, run ${groupCommand}.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaLagNearRetention.md
          group_url: >-
            ${findExporter}${groupPage}

      # The second branch holds a firing page while no replica can see the cluster. Its value is -1.
      # It ends later than its warning, which would otherwise be sent once the page no longer inhibits it.
      - alert: KafkaLagNearRetention
        expr: |
          min by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            kafka_headroom_time_to_loss_seconds{cause!="tombstones"}
              < ${criticalWindowShare} * kafka_headroom_window_seconds
              < ${criticalSeconds}
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          or
          -max by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            ALERTS{alertname="KafkaLagNearRetention", severity="critical", alertstate="firing"}
            and on (job, namespace, kafka_cluster) last_over_time(kafka_headroom_up[1d])
            unless on (job, namespace, kafka_cluster) kafka_headroom_up == 1
          )
        for: 2m
        keep_firing_for: 10m
        labels:
          severity: critical
        annotations:
          summary: Group {{ $labels.consumergroup }} is about to lose unread records on {{ $labels.topic }}
          description: >-
            {{ if lt $value 0.0 }}The exporter can no longer see it, so assume that it has no time
            {{- else }}At its present pace it has {{ $value | humanizeDuration }}{{ end }} until
            {{ if eq $labels.cause "size" }}retention.bytes can delete them. Raise retention.bytes
            {{- else if eq $labels.cause "offsets" }}its commits can expire. Save its offsets
            {{- else }}retention.ms can delete them. Raise retention.ms{{ end }} now.${worstPartition}
            ${findExporter}For the steps, run ${groupCommand}.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaLagNearRetention.md
          group_url: >-
            ${findExporter}${groupPage}

      - alert: KafkaLagWithoutMargin
        expr: |
          max by (job, namespace, kafka_cluster, consumergroup, topic, owner, cause) (
            kafka_headroom_used_ratio{cause!="tombstones"} > ${noMarginUsedRatio}
            and kafka_headroom_time_to_loss_seconds >= ${warningWindowShare} * kafka_headroom_window_seconds
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
        for: 1h
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Group {{ $labels.consumergroup }} keeps pace on {{ $labels.topic }}, but has no margin
          description: >-
            It has used {{ $value | humanizePercentage }} of the {{ $labels.cause }} window, so a short stop would lose
            records. Raise the topic's limit, or add capacity until the group has caught up.${worstPartition}
            ${findExporter}For the steps, run ${groupCommand}.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaLagWithoutMargin.md
          group_url: >-
            ${findExporter}${groupPage}

      # By timestamp, because increase() misses a counter's first value. It lasts an hour, and after that for as long
      # as the group is heading for more of the same.
      - alert: KafkaRecordsLost
        expr: |
          time() - max by (job, namespace, kafka_cluster, consumergroup, topic, owner, certainty) (
            kafka_headroom_last_loss_timestamp_seconds{certainty="proven"}
          ) < 3600
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          or
          time() - max by (job, namespace, kafka_cluster, consumergroup, topic, owner, certainty) (
            kafka_headroom_last_loss_timestamp_seconds{certainty="proven"}
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic)
            ALERTS{alertname="KafkaRecordsLost", severity="critical", alertstate="firing"}
          and on (job, namespace, kafka_cluster, consumergroup, topic)
            ALERTS{alertname="KafkaLagNearRetention", severity="critical", alertstate="firing"}
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: Group {{ $labels.consumergroup }} lost records on {{ $labels.topic }}
          description: >-
            Kafka deleted records that the group had not committed, last {{ $value | humanizeDuration }} ago. Raise the
            topic's retention to stop the loss.
            ${findExporter}For the steps, and the offsets and times of the records, run ${groupCommand}.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaRecordsLost.md
          group_url: >-
            ${findExporter}${groupPage}

      - alert: KafkaRecordsLost
        expr: |
          time() - max by (job, namespace, kafka_cluster, consumergroup, topic, owner, certainty) (
            kafka_headroom_last_loss_timestamp_seconds{certainty!="proven"}
          ) < 3600
          and on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          or
          time() - max by (job, namespace, kafka_cluster, consumergroup, topic, owner, certainty) (
            kafka_headroom_last_loss_timestamp_seconds{certainty!="proven"}
          )
          and on (job, namespace, kafka_cluster, consumergroup, topic)
            ALERTS{alertname="KafkaRecordsLost", severity="warning", alertstate="firing"}
          and on (job, namespace, kafka_cluster, consumergroup, topic)
            ALERTS{alertname="KafkaLagNearRetention", alertstate="firing"}
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Group {{ $labels.consumergroup }} may have lost or skipped records on {{ $labels.topic }}
          description: >-
            Its commits jumped, or they or a part of the log vanished, with records unread {{ $value | humanizeDuration }} ago.
            ${findExporter}Run ${groupCommand} soon: it says what to check, and how to rewind to whatever is still in the log.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaRecordsLost.md
          group_url: >-
            ${findExporter}${groupPage}

      - alert: KafkaDormantGroupsAtRisk
        expr: |
          count by (job, namespace, kafka_cluster, owner) (
            max by (job, namespace, kafka_cluster, consumergroup, topic, owner) (kafka_headroom_used_ratio)
              > ${dormantUsedRatio}
            unless on (job, namespace, kafka_cluster, consumergroup, topic) kafka_headroom_last_active_timestamp_seconds
          )
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Groups that were never seen reading are running out of time
          description: >-
            Pairs of group and topic at risk: {{ $value }}. List them with `kafka-headroom status`. Delete or exclude
            the abandoned groups, and name the others in --expect-groups so that they page.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaDormantGroupsAtRisk.md

  - name: kafka-headroom.topics
    rules:
      - alert: KafkaTopicMisconfigured
        expr: |
          sum by (job, namespace, kafka_cluster, owner, check) (
            max by (job, namespace, kafka_cluster, owner, check, topic) (kafka_headroom_findings{level="error"})
          ) > 0
        for: 5m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: Topic settings fail the check {{ $labels.check }}
          description: >-
            Findings of level error: {{ $value }}. Run `kafka-headroom audit` on the cluster for the topics and
            their fixes.${contact}
          runbook_url: >-
            ${runbookBase}/KafkaTopicMisconfigured.md

  - name: kafka-headroom.exporter
    rules:
      - alert: KafkaHeadroomBlind
        expr: |
          min by (job, namespace, kafka_cluster, kind) (kafka_headroom_unknown{kind=~"partition|group|config"}) > 0
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: kafka-headroom cannot read every {{ $labels.kind }}
          description: >-
            Every replica misses at least {{ $value }}, so new risks there go unseen. Run `kafka-headroom doctor` to
            find the missing right or broker.
          runbook_url: >-
            ${runbookBase}/KafkaHeadroomBlind.md

      # Four minutes here and one in `for` make five. The first branch also catches a poll that hangs; the second is
      # for a process that has never had a success; the third for one whose last success lies in the future.
      - alert: KafkaHeadroomDown
        expr: |
          time() - max by (job, namespace, kafka_cluster) (kafka_headroom_last_success_timestamp_seconds) > 240
          or
          max by (job, namespace, kafka_cluster) (max_over_time(kafka_headroom_up[4m])) == 0
          and on (job, namespace, kafka_cluster) kafka_headroom_up offset 4m
          or
          max by (job, namespace, kafka_cluster) (changes(kafka_headroom_last_success_timestamp_seconds[4m])) == 0
          and on (job, namespace, kafka_cluster)
            kafka_headroom_last_success_timestamp_seconds == kafka_headroom_last_success_timestamp_seconds offset 4m
        for: 1m
        keep_firing_for: 5m
        labels:
          severity: critical
        annotations:
          summary: kafka-headroom has had no successful poll for 5 minutes
          description: >-
            No replica can read the cluster, so nothing warns of a new loss. Check that Kafka is up, then run
            `kafka-headroom doctor` with the exporter's settings.
          runbook_url: >-
            ${runbookBase}/KafkaHeadroomDown.md

      - alert: KafkaHeadroomStateUnsaved
        expr: |
          min by (job, namespace, kafka_cluster) (kafka_headroom_state_saved) == 0
        for: 15m
        keep_firing_for: 5m
        labels:
          severity: warning
        annotations:
          summary: kafka-headroom cannot write its state directory
          description: >-
            A replica keeps new losses, and which groups were seen reading, in memory only, so a restart would forget
            them. Its log has the cause: check the volume's free space and permissions.
          runbook_url: >-
            ${runbookBase}/KafkaHeadroomStateUnsaved.md

      # absent() alone would miss one cluster among several. polls_total is there before a first poll has ended.
      - alert: KafkaHeadroomAbsent
        expr: |
          group by (job, namespace, kafka_cluster) (last_over_time(kafka_headroom_up[1d]) or kafka_headroom_polls_total)
          unless on (job, namespace, kafka_cluster) kafka_headroom_up
          or on () absent(kafka_headroom_up)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Prometheus gets no metrics from kafka-headroom
          description: >-
            Nothing warns of a loss until it does. Check that the exporter runs, and its entry on Prometheus's
            targets page.
          runbook_url: >-
            ${runbookBase}/KafkaHeadroomAbsent.md
