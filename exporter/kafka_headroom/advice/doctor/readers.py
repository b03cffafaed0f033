"""Whether each of the `readers` can be seen."""

from kafka_headroom.collect.readers import Readers
from kafka_headroom.model.cluster.protocol import Cluster
from kafka_headroom.model.cluster.topology import Topology
from kafka_headroom.model.diagnosis import Outcome, Step
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.text.units import plural


def reader_steps(cluster: Cluster, topology: Topology, options: WatchOptions) -> list[Step]:
    if not options.readers:
        return []
    readers = Readers(cluster, options)
    count = sum(group.external for group in readers.listing(topology).groups)
    problems = [
        Step("readers", Outcome.FAILED if it.withheld else Outcome.WARNING, it.reason) for it in readers.unknown
    ]
    return problems or [Step("readers", Outcome.OK, f"{plural(count, 'reader')} found")]
