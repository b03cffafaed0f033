"""A real broker is replaced by one of another cluster, at the same address and with the same topic."""

import logging
import shutil
from contextlib import ExitStack, closing

import pytest

from kafka_headroom.errors import ClusterError
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.cluster.protocol import LATEST
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.store.store import SqliteStore, read_ledger
from lab.kafka import Kafka
from lab.proxy import CountingProxy
from lab.traffic import Traffic
from tests.kafka.support import connect
from tests.store.samples import loss


def test_only_a_bootstrap_address_leads_to_it_and_no_old_rewind_does(tmp_path, caplog):
    def fill(records):
        traffic = Traffic(kafka.bootstrap)
        traffic.produce(traffic.create("orders"), [None] * records)

    def rewinds():
        return [(row["recoverable"], bool(row["rewind"])) for row in losses_json(*read_ledger(tmp_path))["losses"]]

    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka())
        fill(3)
        with CountingProxy(kafka.ports[1]) as old_bootstrap:
            remembering = stack.enter_context(closing(connect(old_bootstrap.bootstrap)))
            topology = remembering.topology(NameFilter())
            assert remembering.offsets(topology.rows_of("orders"), LATEST).offset.tolist() == [3]
        store = stack.enter_context(closing(SqliteStore(tmp_path, kafka.bootstrap)))
        monitor = Monitor(stack.enter_context(closing(connect(kafka.bootstrap))), WatchOptions(), store)
        old_id = monitor.poll().cluster_id
        store.save(old_id, [loss(1, cluster_id=old_id, rewind_offset=1)], None)
        assert rewinds() == [(True, True)]

        kafka.stop(1)
        shutil.rmtree(kafka.dir / "data1")
        kafka.__enter__()
        fill(7)
        caplog.set_level(logging.WARNING, "kafka_headroom")

        assert remembering.offsets(topology.rows_of("orders"), LATEST).fault.tolist() == [Fault.UNAVAILABLE]
        assert "this address now belongs to another cluster" in caplog.text
        with pytest.raises(ClusterError, match=f"cannot connect to {old_bootstrap.bootstrap}"):
            remembering.topology(NameFilter())
        assert "not following it" in caplog.text

        snapshot = monitor.poll()
        assert (snapshot.up, snapshot.cluster_id == old_id) == (True, False)
        assert caplog.text.count("the bootstrap address now leads to another cluster") == 1
        assert rewinds() == [(False, False)]
