"""The Cluster protocol on a virtual clock."""
