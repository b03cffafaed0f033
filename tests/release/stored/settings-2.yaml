external_url: https://headroom.example.com/
compat: [kafka-exporter, kafka-lag-exporter]
downtime: 1d12h
owners:
  payments: {groups: billing, contact: "#payments-oncall"}
clusters:
  prod:
    scenario: scenario-2.yaml
    readers:
      - {name: warehouse, positions: positions.json}
      - {name: druid, topics: audit}
  edge: {scenario: stopped-consumer, interval: 2m, kafka: {}}
approve:
  - {check: unread-change, files: env/live.yaml, change: "8d916f3e2c54c6ee", reason: Only staging changes.}
paths:
  - {files: chart, values: [common.yaml, prod.yaml]}
  - {files: infra, var_files: [prod.tfvars]}
