import re
import time
from concurrent.futures import ThreadPoolExecutor, wait

from confluent_kafka import Producer

from lab.kafka import Kafka
from lab.product import Server, run
from lab.traffic import Traffic, unique
from lab.waiting import eventually
from tests.audit.building import DAY_MS, HOUR_MS, strimzi


def hourly_topic(traffic, configs):
    """48 records, an hour apart, the newest 30 minutes old."""
    topic = traffic.create(unique("orders"), configs)
    for hours in reversed(range(48)):  # one batch each, so that each can have a segment of its own
        traffic.produce(topic, [time.time() - 1800 - 3600 * hours], keys=["k"])
    return topic


def audit(kafka, *arguments, stdin=""):
    result = run("audit", *arguments, "-b", kafka.bootstrap, "--format", "json", stdin=stdin)
    return result.code, [each for each in result.json["findings"] if each["level"] != "info"], result.json


def test_a_healthy_broker_with_its_internal_topics_has_no_finding(kafka, traffic):
    topic = hourly_topic(traffic, {})
    traffic.commit(unique("billing"), topic, 48)
    Producer({**traffic.settings, "transactional.id": unique("writer")}).init_transactions(60)
    code, findings, document = audit(kafka, "--topics", f"__.*|{topic}", "--groups", "billing-.*")
    assert {"__consumer_offsets", "__transaction_state", topic} <= {each["name"] for each in document["topics"]}
    assert (code, findings) == (0, [])


def test_live_settings_and_lost_records_are_found(kafka, traffic):
    changelog = traffic.create(unique("app") + "-changelog", {"retention.ms": 604800})
    topic, group = hourly_topic(traffic, {}), unique("billing")
    traffic.commit(group, topic, 5)
    traffic.delete_records(topic, 20)
    code, findings, _ = audit(kafka, "--topics", f"{topic}|{changelog}")
    assert code == 1
    assert {(each["check"], each["topic"], each["location"]) for each in findings} == {
        ("reader-near-loss", topic, None),
        ("suspect-time-unit", changelog, None),
        ("state-topic-unsafe", changelog, None),
    }
    assert f"Group {group} has lost 15 offsets" in findings[0]["message"]


def test_a_retention_cut_names_the_unread_offsets_that_the_broker_then_deletes(kafka, traffic):
    configs = {"retention.ms": 7 * DAY_MS, "segment.ms": HOUR_MS // 2}
    topic, behind, ahead = hourly_topic(traffic, configs), unique("billing"), unique("search")
    traffic.commit(behind, topic, 10)
    traffic.commit(ahead, topic, 40)

    def cut_to(hours):
        file = strimzi(topic, 1, 1, retention_ms=hours * HOUR_MS, segment_ms=HOUR_MS // 2)
        code, findings, _ = audit(kafka, "-", stdin=file)
        return code, [(each["check"], each["level"], each["location"]["line"]) for each in findings], findings

    assert cut_to(72)[:2] == (0, [])
    assert cut_to(40)[:2] == (0, [("retention-reduced", "warning", 12)])
    code, found, (finding,) = cut_to(24)
    assert (code, found) == (1, [("retention-reduced", "error", 12)])
    assert re.findall(r"(\d+) unread offsets of group ([\w-]+)", finding["message"]) == [("14", behind)]

    traffic.alter(topic, {"retention.ms": DAY_MS})
    eventually(lambda: traffic.start(topic) == 10 + 14)


def test_compacting_a_topic_with_keyless_records_is_an_error(kafka, traffic):
    topic = traffic.create(unique("events"))
    traffic.produce(topic, [None] * 5)
    code, (finding,), _ = audit(kafka, "-", stdin=strimzi(topic, 1, 1, cleanup_policy="compact"))
    assert (code, finding["check"]) == (1, "compaction-added")
    assert "5 of the oldest 5 records have no key" in finding["message"]


def test_unique_keys_leave_nothing_compacted(kafka, traffic):
    topic = traffic.create(unique("events"), {"cleanup.policy": "compact", "segment.ms": HOUR_MS})
    traffic.produce(topic, [time.time() - 86400] * 10_500, keys=[str(number) for number in range(10_500)])
    *_, document = audit(kafka, "--topics", topic)
    assert [each["check"] for each in document["findings"]] == ["nothing-compacted"]


def test_a_producer_that_sends_seconds_is_caught_in_one_audit():
    with Kafka(settings={"log.retention.check.interval.ms": HOUR_MS}) as kafka, ThreadPoolExecutor() as pool:
        traffic = Traffic(kafka.bootstrap)
        for topic in ("busy", "idle", "corrected"):
            traffic.produce(traffic.create(topic), [time.time() / 1000])
        running = pool.submit(audit, kafka)
        while not wait([running], timeout=0.1).done:
            traffic.produce("busy", [time.time() / 1000])
            traffic.produce("corrected", [None])
    code, findings, _ = running.result()
    assert (code, [(each["check"], each["topic"]) for each in findings]) == (1, [("ancient-timestamps", "busy")])


def test_serve_reports_drift_from_the_declared_files(kafka, traffic, tmp_path):
    topic = hourly_topic(traffic, {"retention.ms": 5 * DAY_MS})
    (tmp_path / "t.yaml").write_text(strimzi(topic, 1, 1, retention_ms=7 * DAY_MS))
    with Server(
        "serve", "-b", kafka.bootstrap, "--topics", topic, "--declared", tmp_path, "--interval", "1s"
    ) as server:
        assert eventually(lambda: server.metrics().value("findings", check="config-drift", topic=topic)) == 1
        (finding,) = server.json("/api/v1/findings")["findings"]
    assert "432000000 (5d) on the cluster, and 604800000 (7d) in the file" in finding["message"]


def test_the_fix_for_the_schemas_topic_ends_its_findings_and_raises_none():
    def findings_of_serve():
        return [(each["check"], each["fix"]) for each in server.json("/api/v1/findings")["findings"]]

    fix = {"cleanup.policy": "compact"}
    with Kafka() as kafka:
        traffic = Traffic(kafka.bootstrap)
        traffic.produce(traffic.create("_schemas"), [time.time()] * 3, keys=["a", "b", "a"])
        with Server("serve", "-b", kafka.bootstrap, "--interval", "1s", "--topics", "_schemas") as server:
            eventually(lambda: findings_of_serve() == [("state-topic-unsafe", fix)])
            planned = run(
                "plan", "_schemas", "--set", "cleanup.policy=compact", "-b", kafka.bootstrap, "--format", "json"
            )
            assert (planned.code, planned.json["findings"]) == (0, [])
            traffic.alter("_schemas", fix)
            eventually(lambda: findings_of_serve() == [])
        assert audit(kafka, "--topics", "_schemas")[:2] == (0, [])
