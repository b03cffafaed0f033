"""Two real clusters with the same group and topic, one of them frozen."""

import signal
import time
from contextlib import contextmanager

from lab.kafka import Kafka
from lab.product import Server, run
from lab.prometheus import Prometheus, shipped_rules
from lab.traffic import Traffic, unique
from lab.waiting import eventually

DAY = 86400


@contextmanager
def frozen(kafka):
    kafka.processes[1].send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        kafka.processes[1].send_signal(signal.SIGCONT)


def test_one_cluster_becomes_two_and_one_that_hangs_delays_no_other(kafka, traffic, settings_file, tmp_path):
    topic, group = unique("orders"), unique("billing")

    def lost(server):
        rows = server.json("/api/v1/losses")["losses"]
        return sorted((each.get("cluster"), each["start_offset"], each["end_offset"]) for each in rows)

    def polls(server, cluster):
        return server.metrics().value("polls_total", kafka_cluster=cluster)

    with Kafka() as edge:
        edge_traffic = Traffic(edge.bootstrap)
        for each, hours in ((traffic, 1), (edge_traffic, 22)):
            each.create(topic, {"retention.ms": DAY * 1000})
            each.produce(topic, [time.time() - hours * 3600] * 9)
            each.commit(group, topic, 1)
        shared = {"topics": topic, "expect_groups": group, "interval": "500ms", "state_dir": str(tmp_path / "state")}
        with Server("serve", "--config", settings_file(bootstrap=kafka.bootstrap, **shared)) as server:
            server.wait_until_ready()
            traffic.delete_records(topic, before=3)
            (first,) = eventually(lambda: server.json("/api/v1/losses")["losses"])
            assert server.stop() == 0

        clusters = {"edge": {"bootstrap": edge.bootstrap, "timeout": "10m"}, "prod": {"bootstrap": kafka.bootstrap}}
        file = settings_file(clusters=clusters, **shared)
        with Server("serve", "--config", file) as server:
            assert server.wait_for_polls(2).json("/api/v1/losses")["losses"] == [{"cluster": "prod"} | first]
            with Prometheus({"kafka-headroom": [server.url]}, shipped_rules(wait="0s"), labels={}) as prometheus:
                pages = 'ALERTS{severity="critical", alertstate="firing"}'
                found = eventually(lambda: len(alerts := prometheus.query(pages)) >= 2 and alerts)
            assert {(labels["kafka_cluster"], labels["alertname"]) for labels, _ in found} == {
                ("edge", "KafkaLagNearRetention"),
                ("prod", "KafkaRecordsLost"),
            }

            with frozen(edge):
                stuck, target = polls(server, "edge"), polls(server, "prod") + 4
                traffic.delete_records(topic, before=5)
                eventually(lambda: lost(server) == [("prod", 1, 5)] and polls(server, "prod") >= target)
                assert polls(server, "edge") <= stuck + 1
                assert run("group", group, "--url", server.url, "--cluster", "prod").code == 0
                status = run("status", "--config", file, "--timeout", "2s", "--format", "json")
                assert (status.code, [each["cluster"] for each in status.json["consumers"]]) == (2, ["prod"])
                assert (server.stop(seconds=5), "without waiting" in server.log) == (0, False)

                server.start().wait_until_ready()
                assert (polls(server, "edge"), server.request("/healthz")[0]) == (0, 200)
                assert run("status", "--url", server.url).code == 2
            edge_traffic.delete_records(topic, before=2)
            eventually(lambda: lost(server) == [("edge", 1, 2), ("prod", 1, 5)])
            assert (
                run("losses", "--config", file, "--cluster", "edge", "--format", "json").json["losses"][0]["end_offset"]
                == 2
            )
