# Amazon MSK with IAM, from EKS. Build the image with --build-arg EXTRAS='[msk]'.
clusterName: msk
kafka:
  bootstrap: b-1.example.kafka.eu-west-1.amazonaws.com:9098
  properties:
    security.protocol: SASL_SSL
    sasl.mechanism: AWS_MSK_IAM
serviceAccount:
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/kafka-headroom
extraEnv:
  - name: AWS_REGION
    value: eu-west-1
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
