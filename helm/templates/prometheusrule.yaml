{{- with .Values.prometheusRule }}
{{- if .enabled }}
{{- if gt (float64 .thresholds.criticalWindowShare) (float64 .thresholds.warningWindowShare) }}
{{- fail "prometheusRule.thresholds.criticalWindowShare is above warningWindowShare, so a page would come before its warning" }}
{{- end }}
{{- $files := list "rules/kafka-headroom.yml" }}
{{- if .cleaner }}{{ $files = append $files "rules/kafka-log-cleaner.yml" }}{{ end }}
{{- $groups := list }}
{{- $phrases := $.Files.Get "rule-phrases.yml" | fromYaml }}
{{- with .runbookBase }}{{ $_ := set $phrases "runbookBase" (trimSuffix "/" .) }}{{ end }}
{{- range $file := $files }}
{{- $text := $.Files.Get $file }}
{{- range $name, $phrase := $phrases }}
{{- $text = replace (printf "${%s}" $name) $phrase $text }}
{{- end }}
{{- range $name, $value := $.Values.prometheusRule.thresholds }}
{{- $text = replace (printf "${%s}" $name) (toJson $value) $text }}
{{- end }}
{{- $groups = concat $groups (fromYaml $text).groups }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "kafka-headroom.metadata" $ | nindent 2 }}
    {{- with .labels }}{{ include "kafka-headroom.strings" . | trim | nindent 4 }}{{ end }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
