{{- if .Values.serviceMonitor.enabled }}
{{- $naming := dict "action" "replace" "targetLabel" "kafka_cluster" "replacement" (include "kafka-headroom.clusterName" .) }}
{{- $endpoint := dict "port" "http" "path" "/metrics" "interval" .Values.serviceMonitor.interval }}
{{- $_ := set $endpoint "scheme" (ternary "https" "http" .Values.web.https) }}
{{- /* Else a target's own `owner` or `topic` label replaces ours, and alerts go to the wrong team. */}}
{{- $_ = set $endpoint "honorLabels" true }}
{{- $endpoint = mergeOverwrite $endpoint .Values.serviceMonitor.endpoint }}
{{- if not .Values.settings.clusters }}
{{- $_ = set $endpoint "relabelings" (prepend ($endpoint.relabelings | default list) $naming) }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "kafka-headroom.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ include "kafka-headroom.strings" . | trim | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels:
      {{- include "kafka-headroom.selector" . | nindent 6 }}
  endpoints:
    {{- toYaml (list $endpoint) | nindent 4 }}
{{- end }}
