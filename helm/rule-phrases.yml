# Pieces of annotations that several rules share. Each replaces ${NAME} in rules/*.yml, as one line.
# What they tell is looked up by a query, and is no label of the alert: a change must not start a new alert.

# Prints nothing. $exporter becomes the address of a replica that watches the alert's cluster.
findExporter: >-
  {{ $exporter := "" }}{{ $of := printf "{job=%q,namespace=%q,kafka_cluster=%q}" $labels.job $labels.namespace $labels.kafka_cluster }}{{
  with or (printf "kafka_headroom_web_info%s" $of | query)
  (printf "last_over_time(kafka_headroom_web_info%s[1d]) or on () last_over_time(kafka_headroom_up%s[1d])" $of $of | query)
  }}{{ $one := sortByLabel "instance" . | first }}{{
  $exporter = or (label "url" $one) (printf "%s://%s" (or (label "scheme" $one) "http") (label "instance" $one)) }}{{ end }}

# Unless prometheusRule.runbookBase is set. Any exporter that runs can serve a runbook, the alert's own first.
runbookBase: >-
  {{ with or (printf "kafka_headroom_web_info{job=%q,namespace=%q,kafka_cluster=%q}" $labels.job $labels.namespace $labels.kafka_cluster | query)
  (query "kafka_headroom_web_info or on () last_over_time(kafka_headroom_web_info[1d]) or on () last_over_time(kafka_headroom_up[1d])")
  }}{{ $one := sortByLabel "instance" . | first }}{{
  or (label "url" $one) (printf "%s://%s" (or (label "scheme" $one) "http") (label "instance" $one)) }}{{ else }}docs{{ end }}/runbooks

groupPage: >-
  {{ if $exporter }}{{ $exporter }}/#/group?name={{ urlquery $labels.consumergroup }}{{
  with $labels.kafka_cluster }}&cluster={{ urlquery . }}{{ end }}{{ end }}

# The names are quoted for a shell. An exporter without `clusters` ignores the cluster's.
groupCommand: >-
  `kafka-headroom group {{ if $exporter }}--url {{ $exporter }} {{ end }}{{
  with $labels.kafka_cluster }}--cluster {{ if match "^[\\w.-]+$" . }}{{ . }}{{ else }}'{{ reReplaceAll "'" "'\\''" . }}'{{ end }} {{ end }}{{
  if match "^-" $labels.consumergroup }}-- {{ end }}{{
  if match "^[\\w.-]+$" $labels.consumergroup }}{{ $labels.consumergroup }}{{ else }}'{{ reReplaceAll "'" "'\\''" $labels.consumergroup }}'{{ end }}`

worstPartition: >-
  {{ with printf "kafka_headroom_worst_partition{job=%q,namespace=%q,kafka_cluster=%q,consumergroup=%q,topic=%q,cause=%q}" $labels.job $labels.namespace $labels.kafka_cluster $labels.consumergroup $labels.topic $labels.cause | query
  }} The worst is partition {{ sortByLabel "instance" . | first | value | printf "%.0f" }}.{{ end }}

contact: >-
  {{ with printf "last_over_time(kafka_headroom_owner_info{job=%q,namespace=%q,kafka_cluster=%q,owner=%q}[5m])" $labels.job $labels.namespace $labels.kafka_cluster $labels.owner | query
  }} Contact: {{ sortByLabel "instance" . | first | label "contact" }}{{ end }}
