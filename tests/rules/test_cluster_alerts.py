import pytest

from tests.rules.story import alert

DOWN = alert("KafkaHeadroomDown", "critical")
ABSENT = alert("KafkaHeadroomAbsent", "warning")


def test_findings_warn_once_for_each_owner_and_check(watched):
    for replica in "ab":
        for topic in ("one", "two"):
            watched.metric("findings", 1, check="unsafe", level="error", topic=topic, owner="shop", replica=replica)
    watched.metric("findings", 1, check="mild", level="warning", topic="one")
    watched.metric("findings", 0, check="mended", level="error", topic="one")
    expected = alert("KafkaTopicMisconfigured", "warning", check="unsafe", owner="shop")
    text = "Findings of level error: 2. Run `kafka-headroom audit` on the cluster for the topics and their fixes."
    watched.fires(4)
    watched.fires(5, expected)
    watched.says(5, (expected, "Topic settings fail the check unsafe", text))
    watched.check()


@pytest.mark.parametrize(
    ("kind", "on_other_replica", "blind"),
    [
        ("partition", 1, True),
        ("group", 1, True),
        ("config", 1, True),
        ("partition", 0, False),
        ("size", 1, False),
        ("age", 1, False),
        ("dropped", 1, False),
    ],
)
def test_blind_means_unknown_on_every_replica(watched, kind, on_other_replica, blind):
    watched.metric("unknown", 12, kind=kind)
    watched.metric("unknown", on_other_replica, kind=kind, replica="b")
    watched.fires(14)
    watched.fires(15, *[alert("KafkaHeadroomBlind", "warning", kind=kind)] * blind)
    watched.check()


@pytest.mark.parametrize("up", ["1x10 0x30", 1], ids=["polls fail", "a poll hangs"])
def test_five_minutes_without_a_successful_poll_page(story, up):
    for replica in "ab":
        story.exporter(up=up, last_success="0+60x10 600x30", replica=replica)
    story.fires(14)
    story.fires(16, DOWN)
    story.check()


def test_an_exporter_that_never_reached_the_cluster_pages(story):
    story.exporter(up=0, last_success=None)
    story.fires(4)
    story.fires(5, DOWN)
    story.check()


def test_one_working_replica_is_enough(watched):
    watched.exporter(up=0, last_success=0, replica="b")
    watched.exporter(up="1x3 stale", last_success="0x3 stale", replica="c")
    watched.fires(30)
    watched.check()


@pytest.mark.parametrize("gap", range(1, 9))
def test_the_wait_for_a_first_poll_after_a_restart_does_not_page(story, gap):
    story.exporter(
        up=f"1x10 stale {'_ ' * (gap - 1)}0 1x30", last_success=f"0+60x10 stale _x{gap} {720 + 60 * gap}+60x30"
    )
    story.fires(14 + gap)
    story.check()


def test_no_exporter_at_all_warns(story):
    story.series("unrelated", 1)
    story.fires(4)
    story.fires(5, {"alertname": "KafkaHeadroomAbsent", "severity": "warning"})
    story.check()


@pytest.mark.parametrize("others", [[], ["other"]])
def test_an_exporter_that_went_away_gives_one_warning_that_names_its_cluster(story, others):
    story.exporter(up="1x9 stale", last_success="0+60x9 stale")
    for cluster in others:
        story.exporter(kafka_cluster=cluster)
    story.fires(14)
    story.fires(15, ABSENT)
    story.fires(120, ABSENT)
    story.check()


@pytest.mark.parametrize(
    ("metric", "fine", "bad", "expected", "summary", "description"),
    [
        (
            "logcleaner_deadthreadcount",
            0,
            1,
            alert("KafkaLogCleanerDead", "critical"),
            "A log cleaner thread has died",
            "Compacted topics, __consumer_offsets among them, can grow until the disk is full. Save the cleaner's "
            "log, then restart these brokers one at a time: b c",
        ),
        (
            "logcleanermanager_time_since_last_run_ms",
            1_800_000,
            1_860_000,
            alert("KafkaLogCleanerStalled", "warning"),
            "The log cleaner has not looked for work for 31m 0s",
            "One long pass may be holding up every other compacted partition. Read the cleaner's log on: b c",
        ),
        (
            "logcleanermanager_uncleanable_partitions_count",
            0,
            2,
            alert("KafkaPartitionsUncleanable", "warning"),
            "The log cleaner has given up on some partitions",
            "Replicas that get neither compaction nor retention until a restart: 4. Search the cleaner's log for "
            '"uncleanable" on: b c',
        ),
    ],
)
def test_a_cleaner_alert_names_the_brokers(watched, metric, fine, bad, expected, summary, description):
    watched.series(f"kafka_log_{metric}", fine)
    for broker in "bc":
        watched.series(f"kafka_log_{metric}", f"{fine}x19 {bad}x20", replica=broker)
    watched.fires(19)
    watched.fires(25, expected)
    watched.says(25, (expected, summary, description))
    watched.check()


@pytest.mark.parametrize(("on_other_replica", "expected"), [(None, [DOWN]), ("0+60x130", [])])
def test_down_fires_although_the_last_success_lies_in_the_future(story, on_other_replica, expected):
    story.exporter(last_success="3600+60x10 4200+0x100")
    if on_other_replica:
        story.exporter(last_success=on_other_replica, replica="b")
    story.fires(13)
    story.fires(16, *expected)
    story.check()


def test_one_replica_that_cannot_save_for_15_minutes_warns(watched):
    watched.metric("state_saved", "1+0x4 0+0x9 1+0x4 0+0x30 1+0x30")
    watched.metric("state_saved", 1, replica="b")
    watched.fires(34)
    watched.fires(35, alert("KafkaHeadroomStateUnsaved", "warning"))
    watched.fires(57)
    watched.check()
