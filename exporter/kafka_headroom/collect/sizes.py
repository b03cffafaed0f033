"""Partition sizes, which many services refuse."""

import numpy as np

from kafka_headroom.arrays import Flags, Ints
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import EARLIEST, Cluster, Sizes


def read_sizes(cluster: Cluster, last: Sizes | None, rows: int, *, retry: bool) -> Sizes:
    """A cluster that refused them all is asked again only on a `retry`."""
    refused = last and len(last.fault) == rows and np.isin(last.fault, (Fault.DENIED, Fault.UNSUPPORTED)).all()
    return last if last and refused and not retry else cluster.sizes()


def sizes_at_start(cluster: Cluster, size: Ints, start: Ints, limited: Flags) -> Ints:
    """A size read after a deletion does not go with the start read before it, and becomes -1."""
    rows, size = np.flatnonzero(limited & (size >= 0)), size.copy()
    if len(rows):
        size[rows[cluster.offsets(rows, EARLIEST).answered != start[rows]]] = -1
    return size
