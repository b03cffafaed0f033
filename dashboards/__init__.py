"""The source of the Grafana dashboards. `make generate` writes the JSON."""
