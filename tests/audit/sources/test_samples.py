"""One file of our own for each format, read as it is and as other systems would save it."""

import pytest

from kafka_headroom.audit.sources.read import read_paths
from tests.audit.sources.helpers import SAMPLES, summary, write

LONG_MAX = "9223372036854775807"
DAY = "86400000"
EXPECTED = {  # line, cluster, name, partitions, replication factor, configs
    "strimzi.yaml": [
        (2, "shop", "order_status", 6, 3, {"cleanup.policy": "compact", "min.cleanable.dirty.ratio": "0.1",
                                           "max.compaction.lag.ms": LONG_MAX,
                                           "unclean.leader.election.enable": "false"}),
        (21, None, "orders", 12, None, {"retention.ms": "604800000"}),
    ],
    "operators.yaml": [
        (1, "post-prod", "post.parcels", 2, 3, {"retention.ms": "259200000", "local.retention.ms": "-2",
                                                "min.cleanable.dirty.ratio": "0.25"}),
        (15, "billing", "invoices", 4, 3, {"retention.ms": DAY}),
        (27, "billing", "refunds", 5, 2, {"retention.bytes": "1000000000"}),
        (38, None, "stock_levels", 6, 3, {"cleanup.policy": "compact"}),
        (49, None, "shop.returns", 7, 3, {"segment.ms": "3600000"}),
        (62, None, "product-reviews", 8, -1, {}),
        (74, None, "baskets", 9, 3, {"retention.ms": DAY, "compression.type": "zstd"}),
    ],
    "helm.yaml": [(4, None, "clicks", None, 3, {"cleanup.policy": "delete", "retention.ms": None})],
    "topics.tf": [
        (15, None, "shop.orders", 12, 3, {"retention.ms": "604800000"}),
        (15, None, "shop.payments", 3, 3, {"retention.ms": "7776000000"}),
        (25, "crm", "customers", 4, 2, {"cleanup.policy": "compact", "max.compaction.lag.ms": LONG_MAX}),
    ],
    "plan.json": [
        (4, None, "orders", 6, 3, {"retention.ms": "-1", "segment.ms": None}),
        (15, None, "refunds", 2, 2, {"retention.ms": "3600000"}),
    ],
    "topicctl.yaml": [(1, "web", "searches", 9, 3, {"cleanup.policy": "compact,delete", "retention.ms": "21600000"})],
    "julieops.yaml": [(11, None, "shop.eu.sales.orders.avro", 4, 3, {"retention.ms": DAY})],
    "kafka-gitops.yaml": [(6, None, "shipments", 6, 3, {"retention.ms": "259200000"}), (10, None, "labels", 1, 2, {})],
    "bitnami.yaml": [(7, None, "emails", 2, 3, {"retention.ms": "172800000"}), (10, None, "texts", 5, 3, {})],
    "asyncapi.yaml": [(3, None, "prices", 10, 3, {"cleanup.policy": "compact,delete"})],
    "compose.yaml": [
        (4, None, "pings", 2, 1, {}),
        (4, None, "users", 1, 1, {"cleanup.policy": "compact"}),
        (9, None, "carts", 3, 1, {"retention.ms": "3600000"}),
    ],
    "create-topics.sh": [
        (8, None, "views", 3, 3, {"retention.ms": DAY}),
        (8, None, "likes", 3, 3, {"retention.ms": DAY}),
        (8, None, "shares", 8, 3, {"retention.ms": DAY}),
    ],
    "kafka-topics.txt": [
        (1, None, "sessions", 2, 3, {"cleanup.policy": "compact,delete", "retention.ms": LONG_MAX}),
        (3, None, "logins", 1, 2, {}),
    ],
    "kafka-configs.txt": [(1, None, "visits", None, None, {"retention.ms": "3600000"})],
    "server.properties": [],
}  # fmt: skip
SAVED = {
    "as it is": str.encode,
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "with CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "with CR": lambda text: text.replace("\n", "\r").encode(),
    "by PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "as UTF-16 without a BOM": lambda text: text.encode("utf-16-be"),
    "as UTF-32": lambda text: text.encode("utf-32"),
    "with a Latin-1 comment": lambda text: f"{text}# på norsk\n".encode("latin-1"),
    "without the last line end": lambda text: text.rstrip().encode(),
}


def rows(declared):
    assert declared.unreadable == []
    return [(topic.location.line, topic.cluster, *summary(topic).values()) for topic in declared.topics]


@pytest.mark.parametrize("sample", sorted(path.name for path in SAMPLES.iterdir()))
def test_a_sample_reads_the_same_however_it_is_saved(sample):
    for way, save in SAVED.items():
        write({sample: save((SAMPLES / sample).read_text())})
        assert rows(read_paths(["."])) == EXPECTED[sample], way


@pytest.mark.parametrize("sample", EXPECTED)
def test_the_format_is_found_from_the_content(sample, standard_input):
    standard_input((SAMPLES / sample).read_bytes())
    declared = read_paths(["-"])
    assert rows(declared) == EXPECTED[sample]
    assert list(declared.texts) == ["-"]


def test_a_setting_points_at_its_own_line():
    declared = read_paths([str(SAMPLES)])
    settings = [(key, setting) for topic in declared.topics for key, setting in topic.configs.items()]
    assert len(settings) > 30
    for key, setting in settings:
        line = (SAMPLES / setting.location.path).read_text().split("\n")[setting.location.line - 1]
        assert (setting.written_key or key) in line or "KAFKA_CREATE_TOPICS" in line or '"after' in line


def test_broker_settings_are_kept_as_written_and_passwords_are_not():
    (broker,) = read_paths([str(SAMPLES / "server.properties")]).brokers
    assert {key: (setting.value, setting.location.line) for key, setting in broker.settings.items()} == {
        "log.retention.hours": ("72", 2),
        "log.cleanup.policy": ("compact,delete", 4),
        "num.partitions": ("3", 6),
    }


def test_a_plan_says_what_it_destroys_and_its_text_is_withheld():
    declared = read_paths([str(SAMPLES / "plan.json")])
    changes = [
        (change.before.name, change.after and change.after.name, change.destroyed) for change in declared.planned
    ]
    assert changes == [
        ("orders", "orders", True),
        ("refunds", "refunds", False),
        ("legacy", None, True),
        ("handed-over", None, False),
    ]
    assert declared.planned[0].before.partitions.value == "12"
    assert list(declared.texts.values()) == [""]


def test_a_plan_may_be_wrapped_and_on_one_line():
    plan = " ".join((SAMPLES / "plan.json").read_text().split())
    write({"run.json": f'{{"note": "\\ud83d\\ude00", "plan": {plan}}}'})
    assert [row[2:] for row in rows(read_paths(["."]))] == [row[2:] for row in EXPECTED["plan.json"]]
