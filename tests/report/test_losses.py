import csv
import io
import subprocess

import pytest

from kafka_headroom.model.forecast.loss import Certainty, LossCause, Recovery
from kafka_headroom.report.losses_json import losses_json
from kafka_headroom.report.losses_table import print_losses
from kafka_headroom.report.terminal import console
from kafka_headroom.store.store import SqliteStore
from lab.product import run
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
    assert "proven billing orders:3 3,000 time gone 5m ago offsets [1000, 4000)" in " ".join(text.split())
    assert "1,300 recoverable, 200 gone" in text
    assert "Suspected: 1,500 offsets in 2 ranges." in text
    assert text.count("--to-offset") == text.count("--to-offset 4200") == 1


def test_no_name_can_drive_the_terminal():
    text = table(*(loss(1, group=name, rewind_offset=1) for name in HOSTILE_NAMES))
    assert text.replace("\n", "").isprintable()


def test_a_very_long_name_stays_whole_and_pads_no_other_row():
    lines = table(loss(2, group="x" * 10_000), loss(1)).splitlines()
    assert "x" * 10_000 in lines[1]
    assert max(len(lines[0]), len(lines[3])) < 80


def test_an_earlier_clusters_loss_has_no_rewind():
    (entry,) = losses_json([loss(1, rewind_offset=1)], {"lab": "one:9092", "new": "one:9092"})["losses"]
    assert (entry["recoverable"], entry["rewind"]) == (False, None)


def incidents(*losses):
    return [line.split()[2:4] for line in table(*losses).splitlines() if line.startswith(("proven", "suspected"))]


def test_one_incident_over_many_partitions_reads_as_one():
    rows = [loss(9 - n, partition=n, first_record_time=60.0 * n, last_record_time=3600.0 + n) for n in (0, 1, 2, 7)]
    assert incidents(*rows) == [["orders:0-2,7", "12,000"]]
    assert "records from 1970-01-01T00:00:00Z to 1970-01-01T01:00:07Z" in table(*rows)
    assert "records from an unknown time to" in table(*rows, loss(1, partition=8, last_record_time=5.0))


@pytest.mark.parametrize(
    ("later", "count"),
    [
        ({"first_seen": 4000.0}, 1),
        ({"first_seen": 90_000.0}, 2),
        ({"first_seen": 90_000.0, "at_risk_since": 50.0}, 1),
        ({"cause": LossCause.SIZE}, 2),
        ({"cluster_id": "old"}, 2),
    ],
)
def test_rows_belong_together_by_their_cause_and_their_time(later, count):
    assert len(incidents(loss(2, partition=0, last_seen=100_000.0, **later), loss(1, at_risk_since=50.0))) == count


@pytest.mark.parametrize(("recovery", "status"), [(Recovery.REWOUND, "rewound"), (Recovery.REREAD, "reread")])
def test_a_rewind_that_is_done_is_shown_and_not_urged(recovery, status):
    text = table(loss(1, rewind_offset=1000, recovery=recovery, **SKIPPED))
    assert f" {status} " in text
    assert "kafka-consumer-groups" not in text


@pytest.fixture
def ledger(tmp_path):
    store = SqliteStore(tmp_path, "kafka:9092")
    store.save("lab", [loss(2, group="=1+1", owner="payments", rewind_offset=1000), loss(1, group="2024")], None)
    store.close()
    return lambda *flags: run("losses", "--state-dir", tmp_path, *flags)


def test_csv_has_a_line_for_each_range_and_names_stay_text(ledger):
    rows = list(csv.DictReader(ledger("--format", "csv").out.splitlines()))
    assert [(row["group"], row["offsets"], row["status"]) for row in rows] == [
        ("'=1+1", "3000", "recoverable"),
        ("'2024", "3000", "gone"),
    ]
    assert ledger("--format", "json").json["losses"][0].keys() - rows[0].keys() == {"recoverable"}


def test_an_owner_is_found_in_the_rows_and_a_name_that_nobody_has_is_an_error(ledger):
    assert [row["group"] for row in ledger("--owner", "payments", "--format", "json").json["losses"]] == ["=1+1"]
    assert ledger("--owner", "payments", "--since", "1h").code == 0
    unknown = ledger("--owner", "pay")
    assert unknown.code == 2
    assert "there is no owner 'pay'; the settings file has none, and the ledger payments" in unknown.err


def test_the_rewind_names_the_clients_properties(ledger):
    assert (
        "kafka:9092 --command-config /etc/admin.properties --group"
        in ledger("--client-config", "/etc/admin.properties").out
    )
