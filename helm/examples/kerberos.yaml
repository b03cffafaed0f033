# Kerberos with a keytab. First:
#   kubectl create secret generic kafka-headroom-keytab --from-file=headroom.keytab --from-file=ca.crt
clusterName: main
kafka:
  bootstrap: kafka-1.example.com:9093
  existingSecret: kafka-headroom-keytab
  existingSecretKey: ""
  properties:
    security.protocol: SASL_SSL
    ssl.ca.location: /etc/kafka-headroom/kafka/ca.crt
    sasl.mechanism: GSSAPI
    sasl.kerberos.service.name: kafka
    sasl.kerberos.principal: headroom@EXAMPLE.COM
    sasl.kerberos.keytab: /etc/kafka-headroom/kafka/headroom.keytab
  krb5Conf: |
    [libdefaults]
    default_realm = EXAMPLE.COM
    # In a pod, DNS often turns a broker's name into one that has no principal.
    dns_canonicalize_hostname = false
    [realms]
    EXAMPLE.COM = {
      kdc = kdc.example.com
    }
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
