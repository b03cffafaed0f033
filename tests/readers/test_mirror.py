"""A real MirrorMaker 2 is stopped, and loses records."""

import time

import pytest

from lab.mirror import CONNECTOR, Mirror
from lab.product import Server, run
from lab.versions import kafka_at_least
from lab.waiting import eventually

TOPIC = "mirrored"


@pytest.mark.skipif(not kafka_at_least("3.5"), reason="Connect shows offsets from 3.5 on")
def test_a_stopped_mirror_has_a_deadline_and_then_a_loss(kafka, traffic, tmp_path):
    traffic.create(TOPIC, {"retention.ms": 36_000_000}, 2)
    traffic.produce(TOPIC, [time.time()] * 42)
    with Mirror(kafka, TOPIC) as mirror:
        settings = tmp_path / "settings.yaml"
        settings.write_text(f"readers: [{{name: dr, connect: '{mirror.url}', connector: {CONNECTOR}}}]")
        flags = ("-b", kafka.bootstrap, "--topics", TOPIC, "--config", settings)
        with Server("serve", *flags, "--interval", "300ms") as server:

            def row_with(**wanted):
                (row,) = server.json("/api/v1/status")["consumers"]
                return wanted.items() <= row.items() and row

            eventually(lambda: server.wait_for_polls().json("/api/v1/status")["consumers"], 90)
            assert eventually(lambda: row_with(group="dr", lag_offsets=0, risk="ok"))["state"] != "stopped"

            mirror.tell("stop")
            eventually(lambda: not mirror.states())
            traffic.produce(TOPIC, [time.time() - 9 * 3600] * 250, 1)
            traffic.produce(TOPIC, [time.time()] * 250)
            # It has copied nothing from the second partition, but was running when that was empty.
            assert eventually(lambda: row_with(lag_offsets=500, partition=1))["headroom_seconds"] == pytest.approx(
                3600, 0.1
            )
            once = run("status", *flags, "--format", "json").json["consumers"]
            assert [(row["state"], row["lag_offsets"], list(row["causes"])) for row in once] == [
                ("stopped", 250, ["time"])
            ]

            traffic.delete_records(TOPIC, 42 + 207)
            assert run("status", *flags, "--format", "json").json["consumers"][0]["lost_offsets"] == 207
            server.wait_for_polls(2)
            mirror.tell("resume")
            (loss,) = eventually(lambda: server.json("/api/v1/losses")["losses"], 90)
            assert (loss["group"], loss["start_offset"], loss["end_offset"], loss["rewind"]) == ("dr", 42, 249, None)
            eventually(lambda: traffic.end(f"source.{TOPIC}") == 42 + 250 - 207)
