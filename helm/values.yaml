# No image is published. Build the Dockerfile, push it to your registry and name it here.
image:
  repository: kafka-headroom
  tag: ""  # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Becomes the label kafka_cluster on every series. Default: the release's name. Not with settings.clusters.
clusterName: ""

kafka:
  # HOST:PORT[,...]. Required, unless settings.clusters names several.
  bootstrap: ""
  # A Secret whose keys are mounted as files in /etc/kafka-headroom/kafka, for passwords, keys and certificates.
  existingSecret: ""
  # The key in that Secret that holds client properties. "" if it holds only files that `properties` names.
  existingSecretKey: client.properties
  # Client properties that are not secret. They end up in a ConfigMap.
  properties: {}
  # For Kerberos: the text of krb5.conf. The keytab goes in the Secret.
  krb5Conf: ""

# The rest of the settings file: interval, topics, groups, owners, checks, clusters and so on.
# Set external_url to where people reach the pages, or alerts link to a pod's address.
settings: {}

# TLS and passwords for the HTTP port.
web:
  # A Secret with the key web-config.yml and the files that it names.
  existingSecret: ""
  https: false  # true if that file turns TLS on, so that probes and scrapes use it

# Replicas are independent, and each has its own volume. The rules and dashboards remove the duplicates.
replicas: 1

# Without a volume, a new pod forgets recorded losses and which groups were seen reading.
persistence:
  enabled: true
  size: 1Gi
  storageClass: ""  # default: the cluster's

# Sized for a few thousand partitions: see docs/kubernetes.md.
resources:
  requests:
    cpu: 20m
    memory: 128Mi
  limits:
    memory: 2Gi

serviceMonitor:
  enabled: false
  labels: {}  # what your Prometheus's serviceMonitorSelector asks for
  interval: 30s
  endpoint: {}  # more fields of the endpoint, such as tlsConfig and basicAuth

# The rules cover every release that a Prometheus scrapes: enable them in one release only.
prometheusRule:
  enabled: false
  labels: {}  # what your Prometheus's ruleSelector asks for
  # Also the log cleaner's alerts, which stay silent without the brokers' JMX metrics.
  cleaner: true
  # Where your own copy of docs/runbooks can be read, as a URL. Default: the exporter serves them.
  runbookBase: ""
  thresholds:
    warningWindowShare: 0.5  # warn when time to loss is under this share of the window
    criticalWindowShare: 0.25  # page when it is under this share
    criticalSeconds: 86400  # and under this many seconds
    noMarginUsedRatio: 0.9
    dormantUsedRatio: 0.5
    cleanerStalledSeconds: 1800

# ConfigMaps for Grafana's sidecar. Enable them in one release only.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}

networkPolicy:
  enabled: false
  # Peers that may reach the HTTP port. Default: pods in the release's namespace.
  from: []
  # Rules for reaching the brokers and any token endpoint or KDC; DNS is added. Default: egress is not restricted.
  egress: []

serviceAccount:
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
podLabels: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}  # default: replicas prefer different nodes
priorityClassName: ""
