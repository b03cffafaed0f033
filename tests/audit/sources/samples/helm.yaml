{{- /* One topic for each region,
       when the chart manages topics. */ -}}
{{- if .Values.topics.enabled }}
apiVersion: kafka.strimzi.io/v1
kind: KafkaTopic
metadata:
  name: clicks
  labels:
    {{- include "shop.labels" . | nindent 4 }}
spec:
  partitions: {{ .Values.partitions | default 3 }}
  replicas: 3
  config:
    cleanup.policy: delete
    retention.ms: "{{ .Values.retention }}"
{{- end }}
