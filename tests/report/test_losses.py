import io
import subprocess

import pytest

from kafka_headroom.model.forecast.loss import Certainty, LossCause
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.report.losses_table import print_losses
from kafka_headroom.report.terminal import console
from tests.report.snapshots import HOSTILE_NAMES
from tests.store.samples import loss

SKIPPED = {"certainty": Certainty.SUSPECTED, "cause": LossCause.SKIPPED}


def entries(*losses):
    return losses_json(losses, {"lab": "one:9092,two:9092"})["losses"]


def table(*losses):
    print_losses(console(out := io.StringIO()), entries(*losses), now=1301)
    return out.getvalue()


def test_json_is_as_promised():
    assert entries(loss(1)) == [
        {
            "id": "loss-1",
            "cluster_id": "lab",
            "group": "billing",
            "topic": "orders",
            "owner": None,
            "topic_id": "y",
            "partition": 3,
            "start_offset": 1000,
            "end_offset": 4000,
            "certainty": "proven",
            "cause": "time",
            "status": "gone",
            "recoverable": False,
            "recoverable_from": None,
            "rewind": None,
            "first_seen": "1970-01-01T00:01:40Z",
            "last_seen": "1970-01-01T00:16:41Z",
            "first_record_time": None,
            "last_record_time": None,
            "at_risk_since": None,
        }
    ]


@pytest.mark.parametrize("group", [name.replace("\0", "") for name in HOSTILE_NAMES])  # no argument can hold a NUL
def test_a_shell_hands_the_rewind_its_group_unchanged(group):
    (entry,) = entries(loss(1, group=group, rewind_offset=0, **SKIPPED))
    script = f"""kafka-consumer-groups() {{ printf '%s\\0' "$@"; }}; {entry["rewind"]}"""
    arguments = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout.decode().split("\0")
    rest = ["--topic", "orders:3", "--reset-offsets", "--to-offset", "0", "--execute", ""]
    assert arguments == ["--bootstrap-server", "one:9092,two:9092", "--group", group, *rest]
    assert entry["recoverable"]
    assert entry["rewind"].isprintable()


def test_the_table_shows_each_range_and_one_rewind_for_a_partition():
    later = loss(3, start_offset=9000, end_offset=9500, rewind_offset=9000, **SKIPPED)
    text = table(later, loss(2, start_offset=4000, end_offset=5000, rewind_offset=4200, **SKIPPED), loss(1))
    assert " ".join(text.splitlines()[3].split()) == "proven billing orders:3 3,000 [1000, 4000) time 5m ago"
    assert "Suspected: 1,500 offsets in 2 ranges." in text
    assert text.count("--to-offset") == text.count("--to-offset 4200") == 1


def test_no_name_can_drive_the_terminal():
    text = table(*(loss(1, group=name, rewind_offset=1) for name in HOSTILE_NAMES))
    assert text.replace("\n", "").isprintable()


def test_a_very_long_name_stays_whole_and_pads_no_other_row():
    lines = table(loss(2, group="x" * 10_000), loss(1)).splitlines()
    assert "x" * 10_000 in lines[1]
    assert max(len(lines[0]), len(lines[2])) < 80


def test_an_earlier_clusters_loss_has_no_rewind():
    (entry,) = losses_json([loss(1, rewind_offset=1)], {"lab": "one:9092", "new": "one:9092"})["losses"]
    assert (entry["recoverable"], entry["rewind"]) == (False, None)
