"""The kinds of table in the history. Each step declares its own, and is the only one to write values into them."""

from kafka_headroom.arrays.table import Table


class PairTable(Table):
    """One line for each pair of the index."""


class CommitTable(Table):
    """One line for each commit of the index."""
