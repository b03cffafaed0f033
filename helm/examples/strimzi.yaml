# A Strimzi cluster named my-cluster, in the release's namespace, with a TLS listener that authenticates by certificate.
# It needs a KafkaUser named kafka-headroom with `authentication: {type: tls}` and the rights in docs/logins.md.
clusterName: my-cluster
kafka:
  bootstrap: my-cluster-kafka-bootstrap:9093
  existingSecret: kafka-headroom  # Strimzi makes it for the KafkaUser
  existingSecretKey: ""
  properties:
    security.protocol: SSL
    # The whole folder: while the CA's key is replaced, brokers are still signed by the old one, in ca-DATE.crt.
    ssl.ca.location: /etc/kafka-headroom/cluster-ca
    ssl.certificate.location: /etc/kafka-headroom/kafka/user.crt
    ssl.key.location: /etc/kafka-headroom/kafka/user.key
extraVolumes:
  - name: cluster-ca
    secret:
      secretName: my-cluster-cluster-ca-cert
extraVolumeMounts:
  - name: cluster-ca
    mountPath: /etc/kafka-headroom/cluster-ca
    readOnly: true
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
