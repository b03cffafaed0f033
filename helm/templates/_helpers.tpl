{{/* 52 characters, because a StatefulSet adds a hash to its name to make a label. */}}
{{- define "kafka-headroom.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- $name | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "kafka-headroom.clusterName" -}}
{{- .Values.clusterName | default .Release.Name -}}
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
{{- $_ := set $settings "bootstrap" (required "set kafka.bootstrap to HOST:PORT of a broker" .Values.kafka.bootstrap) -}}
{{- with .Values.kafka.properties }}{{ $_ = set $settings "kafka" . }}{{ end -}}
{{- toYaml $settings -}}
{{- end }}

{{- define "kafka-headroom.probe" -}}
httpGet:
  path: {{ .path }}
  port: http
  scheme: {{ ternary "HTTPS" "HTTP" .https }}
timeoutSeconds: 5
{{- end }}
