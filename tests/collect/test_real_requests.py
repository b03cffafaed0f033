"""What a poll costs a real broker, counted on the wire."""

from contextlib import closing

from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from lab import filled_cluster
from lab.kafka import Kafka
from lab.proxy import CountingProxy
from tests.monitor.rig import consumers_of


def test_a_steady_poll_sends_at_most_12_requests_and_ages_are_right_by_then():
    kafka = Kafka(settings=filled_cluster.QUIET)
    with CountingProxy.attach(kafka) as proxy, kafka:
        truth = filled_cluster.populate(
            kafka.bootstrap, topics=20, partitions_per_topic=5, groups=50, topics_per_group=3
        )
        with closing(BrokerCluster([proxy.bootstrap], 60, Security.plaintext())) as cluster:
            monitor = Monitor(cluster, WatchOptions())
            monitor.poll()
            snapshot = monitor.poll()
            proxy.take()
            counts = []
            for _ in range(16):  # long enough for every occasional look to have its turn
                monitor.poll()
                counts.append(proxy.take().requests.total())
    assert 6 <= min(counts) <= max(counts) <= 12

    assert (len(consumers_of(snapshot)), list(snapshot.unknown)) == (150, [])
    for (group, topic), consumer in consumers_of(snapshot).items():
        unread = [truth.timestamps[key][at:] for key, at in truth.commits[group].items() if key[0] == topic]
        age = snapshot.now - min((times[0] / 1000 for times in unread if times), default=snapshot.now)
        assert abs(consumer.lag_seconds - age) <= max(1, 0.01 * age)
