{{/* 52 characters, because a StatefulSet adds a hash to its name to make a label. */}}
{{- define "kafka-headroom.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{/* Empty with several clusters: the exporter then labels its series itself. */}}
{{- define "kafka-headroom.clusterName" -}}
{{- if not .Values.settings.clusters }}{{ .Values.clusterName | default .Release.Name }}{{ end -}}
{{- end }}

{{- define "kafka-headroom.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The entries of a map with every value quoted: `--set key=1` gives a number, which a label cannot be. */}}
{{- define "kafka-headroom.strings" -}}
{{- range $key, $value := . }}
{{ $key | quote }}: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
{{- end }}
{{- end }}

{{- define "kafka-headroom.labels" -}}
{{ include "kafka-headroom.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "kafka-headroom.metadata" -}}
name: {{ include "kafka-headroom.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "kafka-headroom.labels" . | nindent 2 }}
{{- end }}

{{- define "kafka-headroom.settings" -}}
{{- $settings := deepCopy .Values.settings -}}
{{- if not $settings.clusters -}}
{{- $_ := set $settings "bootstrap" (required "set kafka.bootstrap to HOST:PORT of a broker" .Values.kafka.bootstrap) -}}
{{- else if or .Values.kafka.bootstrap .Values.clusterName -}}
{{- fail "with settings.clusters each entry has its own name and bootstrap; leave out clusterName and kafka.bootstrap" -}}
{{- else if and .Values.kafka.existingSecret .Values.kafka.existingSecretKey -}}
{{- fail "with settings.clusters the Secret's login would go to every cluster; set kafka.existingSecretKey to \"\", and give each entry a client_config in /etc/kafka-headroom/kafka" -}}
{{- end -}}
{{- with .Values.kafka.properties }}{{ $_ := set $settings "kafka" . }}{{ end -}}
{{- toYaml $settings -}}
{{- end }}

{{- define "kafka-headroom.probe" -}}
httpGet:
  path: {{ .path }}
  port: http
  scheme: {{ ternary "HTTPS" "HTTP" .https }}
timeoutSeconds: 5
{{- end }}
