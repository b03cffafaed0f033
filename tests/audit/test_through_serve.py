"""`audit --url`."""

import time
from urllib.parse import unquote_plus

from kafka_headroom.cli import remote
from kafka_headroom.cli.live_audit import audit_live
from kafka_headroom.config.model import Settings
from lab.product import Server, run
from lab.traffic import unique
from tests.audit.building import DAY_MS, HOUR_MS, auditor, declared, found, strimzi
from tests.server.pages.support import ORDERS, scenario


def test_an_exporter_gives_the_findings_that_the_brokers_do(kafka, traffic):
    prefix = unique("remote")
    cut, keyless = (traffic.create(f"{prefix}-{name}", {"retention.ms": 7 * DAY_MS}) for name in ("cut", "keyless"))
    for topic in (cut, keyless):
        traffic.produce(topic, [time.time() - 1800 - 3600 * hours for hours in reversed(range(48))])
    traffic.commit(f"{prefix}-billing", cut, 10)
    files = "---\n".join(
        [strimzi(cut, 1, 1, retention_ms=24 * HOUR_MS), strimzi(keyless, 1, 1, cleanup_policy="compact")]
    )
    chosen = "--topics", f"{prefix}.*"
    with Server("serve", "-b", kafka.bootstrap, *chosen, "--interval", "1h") as server:
        server.wait_until_ready()
        traffic.alter(keyless, {"segment.ms": HOUR_MS})  # since its poll
        for paths in (["-"], []):
            alone, asked = (
                run("audit", *paths, *source, *chosen, "--format", "json", stdin=files)
                for source in (("-b", kafka.bootstrap), ("--url", server.url))
            )
            assert (asked.code, asked.json["findings"], asked.json["topics"]) == (
                alone.code,
                alone.json["findings"],
                alone.json["topics"],
            )
            if paths:
                errors = {each["check"] for each in asked.json["findings"] if each["level"] == "error"}
                assert (asked.code, errors) == (1, {"retention-reduced", "compaction-added"})
        shared = server.get("/api/private/cluster")
    assert "log.retention" in shared
    assert "listeners" not in shared


def test_only_live_topics_in_doubt_and_their_limits_are_sent(tmp_path, monkeypatch):
    names = [f"orders-{number}" for number in range(30)]
    live = scenario(
        tmp_path,
        topics=dict.fromkeys([*names, "untouched"], ORDERS),
        groups={"billing": {"topics": names, "delay": "30m"}},
    )
    cuts = " | ".join(f"name={name} retention.ms=600000 compression.type=zstd" for name in names)
    files, sent, request = (
        declared(f"{cuts} | name=untouched retention.ms=3600000 | name=not-launched"),
        [],
        remote.request,
    )
    monkeypatch.setattr(
        remote, "request", lambda url, **options: sent.append((url, options)) or request(url, **options)
    )
    with Server("serve", "--scenario", live) as server:
        settings = Settings.model_validate({"url": server.wait_until_ready().url})
        result, _ = audit_live(settings, "", lambda cluster: auditor().files(files, None, cluster))
    assert [each.level for each in found(result, "retention-reduced")] == ["error"] * 30
    assert len(sent) == 3
    text = unquote_plus(repr(sent))
    assert [word for word in ("orders-29", "untouched", "not-launched", "zstd", ".yaml") if word in text] == [
        "orders-29"
    ]


def test_files_are_still_audited_when_the_exporter_is_down(closed_port):
    result = run("audit", "-", "--url", closed_port, "--format", "json", stdin=strimzi(retention_ms=604800))
    assert (result.code, "suspect-time-unit" in {each["check"] for each in result.json["findings"]}) == (2, True)
    assert "is `serve` running there?" in result.err
