apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "kafka-headroom.metadata" . | nindent 2 }}
data:
  settings.yaml: |
    {{- include "kafka-headroom.settings" . | nindent 4 }}
  {{- with .Values.kafka.krb5Conf }}
  krb5.conf: {{ toJson . }}
  {{- end }}
