"""The metrics, in Prometheus's text format, straight from the columns of a Snapshot."""
