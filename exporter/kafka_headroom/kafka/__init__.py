"""The Cluster protocol on real brokers.

`cluster` joins the subpackages. `records` uses `requests`, both send through `wire`, `auth` holds the TLS and SASL
settings, and `probe` finds out why a connection fails.
"""
