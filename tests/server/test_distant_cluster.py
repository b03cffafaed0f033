"""The real client and monitor on 3,000 partitions, behind a wire that the test can hold."""

import threading
from concurrent.futures import ThreadPoolExecutor

from kafka_headroom.audit.live.connection import AuditConnection
from kafka_headroom.audit.live.job import AuditJob
from kafka_headroom.kafka.auth import Security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.metrics.exposition import Exposition
from kafka_headroom.model.audit.finding import AuditResult
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.http import Request
from kafka_headroom.server.routes import exporter_routes, router
from lab.product import Metrics
from lab.wire_cluster import WireCluster

BROKERS = 3


class HeldCluster(WireCluster):
    def __init__(self):
        super().__init__(topics=300, partitions=10, groups=20, brokers=BROKERS)
        self.asked, self.answering = threading.Event(), threading.Event()
        self.answering.set()

    def answer(self, *request):
        self.asked.set()
        assert self.answering.wait(60)
        return super().answer(*request)


def test_a_scrape_never_waits_for_brokers_and_a_poll_takes_few_round_trips():
    brokers = HeldCluster()
    cluster = BrokerCluster(brokers.bootstrap, 60, Security.plaintext(), connect=brokers.connect)
    audit = AuditJob(lambda _: AuditResult(), AuditConnection(None, None), start=lambda work: work())
    exporter = Exporter(Monitor(cluster, WatchOptions()).poll, cluster.requests_sent, dict, Exposition(20_000), audit)

    def scrape():
        return Metrics(router(exporter_routes(exporter))(Request("GET", "/metrics")).body.decode())

    def requests(metrics):
        return sum(sample.value for sample in metrics.select("requests_total"))

    with ThreadPoolExecutor(1) as pool:
        try:
            for _ in range(3):
                exporter.poll()
            before = scrape()
            brokers.answering.clear(), brokers.asked.clear()
            polling = pool.submit(exporter.poll)
            assert brokers.asked.wait(60)
            assert scrape().text == before.text
            brokers.answering.set()
            polling.result()
        finally:
            brokers.answering.set()
            cluster.close()
    after = scrape()
    assert (after.value("up"), len(after.select("topic_log_end_offset"))) == (1, 300)
    assert after.value("last_success_timestamp_seconds") > before.value("last_success_timestamp_seconds")
    assert 0 < requests(after) - requests(before) <= 12 * BROKERS
