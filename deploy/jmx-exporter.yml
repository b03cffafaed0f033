# For Prometheus's JMX exporter on each broker: the log cleaner's gauges and nothing else.
# The names are those that Strimzi's standard config gives, so one set of alerts serves both.
lowercaseOutputName: true
includeObjectNames:
  - kafka.log:type=LogCleaner,*
  - kafka.log:type=LogCleanerManager,*
rules:
  - pattern: 'kafka\.log<type=(LogCleanerManager), name=([\w-]+), logDirectory=(.+)><>Value'
    name: kafka_log_$1_$2
    type: GAUGE
    labels:
      logDirectory: $3
  - pattern: 'kafka\.log<type=(LogCleaner|LogCleanerManager), name=([\w-]+)><>Value'
    name: kafka_log_$1_$2
    type: GAUGE
