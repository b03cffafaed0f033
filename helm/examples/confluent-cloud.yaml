# Confluent Cloud, with the client properties that its console gives for an API key:
#   kubectl create secret generic confluent-cloud --from-file=client.properties
clusterName: confluent
kafka:
  bootstrap: pkc-example.eu-west-1.aws.confluent.cloud:9092
  existingSecret: confluent-cloud
serviceMonitor: {enabled: true}
prometheusRule:
  enabled: true
  cleaner: false  # there is no JMX
dashboards: {enabled: true}
