# Routing for kafka-headroom's alerts. Replace the webhooks with your own receivers.
route:
  receiver: kafka-team
  # One notification for a group, however many of its topics and causes are at risk.
  group_by: [alertname, kafka_cluster, owner, consumergroup]
  routes:
    # One block like this for each owner in the exporter's settings.
    - matchers: [owner="payments"]
      receiver: payments
      routes:
        - matchers: [severity="critical"]
          receiver: payments-pager
    # No owner, or one without a block: the exporter's and the cleaner's alerts come here too.
    - matchers: [severity="critical"]
      receiver: kafka-pager

inhibit_rules:
  # A page makes the warnings of the same pair and cause redundant.
  - source_matchers: [alertname="KafkaLagNearRetention", severity="critical"]
    target_matchers: [alertname=~"KafkaLagNearRetention|KafkaLagWithoutMargin", severity="warning"]
    equal: [job, namespace, kafka_cluster, consumergroup, topic, cause]
  # A suspected loss is not inhibited: it is news, often with a rewind, and would be sent when the page is long over.
  # An exporter that is down is also blind. It must not inhibit the alerts on pairs: their deadlines still run.
  - source_matchers: [alertname="KafkaHeadroomDown"]
    target_matchers: [alertname="KafkaHeadroomBlind"]
    equal: [job, namespace, kafka_cluster]
  - source_matchers: [alertname="KafkaLogCleanerDead"]
    target_matchers: [alertname="KafkaLogCleanerStalled"]
    equal: [job, namespace, kafka_cluster]

receivers:
  - name: kafka-team
    webhook_configs: [{url: "http://127.0.0.1:5001/"}]
  - name: kafka-pager
    webhook_configs: [{url: "http://127.0.0.1:5001/"}]
  - name: payments
    webhook_configs: [{url: "http://127.0.0.1:5001/"}]
  - name: payments-pager
    webhook_configs: [{url: "http://127.0.0.1:5001/"}]
