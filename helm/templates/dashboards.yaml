{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kafka-headroom.name" $ }}-{{ base $path | trimSuffix ".json" }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "kafka-headroom.labels" $ | nindent 4 }}
    {{- with $.Values.dashboards.labels }}{{ include "kafka-headroom.strings" . | trim | nindent 4 }}{{ end }}
  {{- with $.Values.dashboards.annotations }}
  annotations:
    {{- include "kafka-headroom.strings" . | trim | nindent 4 }}
  {{- end }}
data:
  {{- /* The sidecar writes every key into one folder, so a plain overview.json could replace someone else's. */}}
  kafka-headroom-{{ base $path }}: |
    {{- $.Files.Get $path | trim | nindent 4 }}
{{- end }}
{{- end }}
