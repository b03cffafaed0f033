import pytest

from kafka_headroom.model.forecast import thresholds
from tests.rules.story import DAY, HOUR, PAIR, WEEK, alert


def near(severity, cause="time", **labels):
    return alert("KafkaLagNearRetention", severity, cause=cause, **PAIR | labels)


def lost(severity, certainty):
    return alert("KafkaRecordsLost", severity, certainty=certainty, **PAIR)


WARNING, PAGE = near("warning"), near("critical")
NO_MARGIN = alert("KafkaLagWithoutMargin", "warning", cause="time", **PAIR)
DORMANT = alert("KafkaDormantGroupsAtRisk", "warning")
STEPS = "For the steps, run `kafka-headroom group --url http://a:9797 --cluster main billing`."
ABSENT = alert("KafkaHeadroomAbsent", "warning")


@pytest.mark.parametrize(
    ("time_to_loss", "window", "expected"),
    [
        (thresholds.WARNING_WINDOW_SHARE * HOUR, HOUR, []),
        (thresholds.WARNING_WINDOW_SHARE * HOUR - 1, HOUR, [WARNING]),
        (thresholds.CRITICAL_WINDOW_SHARE * HOUR, HOUR, [WARNING]),
        (thresholds.CRITICAL_WINDOW_SHARE * HOUR - 1, HOUR, [WARNING, PAGE]),
        (thresholds.CRITICAL_SECONDS, 30 * DAY, [WARNING]),
        (thresholds.CRITICAL_SECONDS - 1, 30 * DAY, [WARNING, PAGE]),
        (0, WEEK, [WARNING, PAGE]),
        (float("inf"), WEEK, []),
        (float("inf"), float("inf"), []),
        (None, WEEK, []),
    ],
)
def test_alerts_begin_at_the_thresholds_that_give_risk(watched, time_to_loss, window, expected):
    watched.deadline(time_to_loss, window)
    watched.seen()
    watched.fires(10, *expected)
    watched.check()


def test_the_page_waits_two_minutes_and_the_warning_five(watched):
    watched.deadline(HOUR)
    watched.seen()
    watched.fires(1)
    watched.fires(2, PAGE)
    watched.fires(4, PAGE)
    watched.fires(5, PAGE, WARNING)
    watched.check()


def test_two_replicas_give_one_alert_with_the_earlier_deadline(watched):
    watched.exporter(replica="b")
    watched.deadline(2 * HOUR, owner="payments")
    watched.deadline(HOUR, owner="payments", replica="b")
    watched.seen(owner="payments")
    watched.seen(owner="payments", replica="b")
    watched.says(
        10,
        (
            near("warning", owner="payments"),
            "Group billing is losing ground on orders",
            "At its present pace it has 1h 0m 0s until retention.ms can delete unread records. "
            f"Raise retention.ms. {STEPS}",
        ),
        (
            near("critical", owner="payments"),
            "Group billing is about to lose unread records on orders",
            f"At its present pace it has 1h 0m 0s until retention.ms can delete them. Raise retention.ms now. {STEPS}",
        ),
    )
    watched.check()


def test_a_new_replica_that_never_saw_the_group_does_not_make_it_dormant(watched):
    watched.deadline(HOUR, used=0.99)
    watched.deadline(HOUR, used=0.99, replica="b")
    watched.seen()
    watched.fires(10, WARNING, PAGE)
    watched.check()


def test_being_seen_on_another_cluster_does_not_count(watched):
    watched.deadline(HOUR, used=0.99)
    watched.seen(kafka_cluster="other")
    watched.fires(10, DORMANT)
    watched.check()


def test_each_cause_alerts_on_its_own_and_tombstones_never_page(watched):
    for cause in ("time", "size", "offsets", "tombstones"):
        watched.deadline(0, cause=cause)
    watched.seen()
    paging = [near(severity, cause) for severity in ("warning", "critical") for cause in ("time", "size", "offsets")]
    watched.fires(70, *paging, near("warning", "tombstones"))
    watched.check()


def test_a_moment_of_good_pace_does_not_resolve_but_recovery_does(watched):
    watched.deadline("3600x9 Inf Inf 3600x8 700000x40")
    watched.seen()
    watched.fires(11, WARNING, PAGE)
    watched.fires(13, WARNING, PAGE)
    watched.fires(25, WARNING, PAGE)
    watched.fires(26, PAGE)
    watched.fires(31)
    watched.check()


def test_a_warning_lasts_until_the_group_is_well_clear_of_its_threshold(watched):
    watched.deadline("1700x9 2600x29 2800x20", window=HOUR)
    watched.seen()
    watched.fires(39, WARNING)
    watched.fires(45)
    watched.check()


def test_a_page_that_is_fixed_leaves_no_warning_behind(watched):
    watched.deadline("600x9 2600x50", window=HOUR)
    watched.seen()
    watched.fires(9, WARNING, PAGE)
    watched.fires(19, PAGE)
    for minute in range(20, 40):
        watched.fires(minute)
    watched.check()


def test_the_alert_on_a_loss_lasts_while_the_group_is_about_to_lose_more(watched):
    watched.metric("last_loss_timestamp_seconds", 0, certainty="suspected", **PAIR)
    watched.deadline("0x89 700000x40")
    watched.seen()
    watched.fires(89, WARNING, PAGE, lost("warning", "suspected"))
    watched.fires(106)
    watched.check()


def test_a_restart_resolves_nothing(story):
    def interrupted(value):
        return f"{value}x9 stale _ _ {value}x20"

    story.exporter(up=interrupted(1), last_success="0+60x9 stale _ _ 780+60x20")
    story.deadline(interrupted(HOUR), window=interrupted(WEEK), used=None)
    story.seen(interrupted(0))
    for minute in range(9, 21):
        story.fires(minute, WARNING, PAGE)
    story.check()


def test_a_page_outlasts_an_exporter_outage_and_ends_when_the_group_is_seen_safe(story):
    story.exporter(up="1x9 stale _x89 1x30", last_success="0+60x9 stale _x89 6000+60x30")
    story.deadline("3600x9 stale _x89 700000x30", window=f"{WEEK}x9 stale _x89 {WEEK}x30", used=None)
    story.seen("0x9 stale _x89 0x30")
    story.fires(99, WARNING, PAGE, ABSENT)
    story.says(
        99,
        (
            WARNING,
            "Group billing is losing ground on orders",
            "The exporter can no longer see it, so it is not known how long it has until retention.ms can delete "
            f"unread records. Raise retention.ms. {STEPS}",
        ),
        (
            PAGE,
            "Group billing is about to lose unread records on orders",
            "The exporter can no longer see it, so assume that it has no time until retention.ms can delete them. "
            f"Raise retention.ms now. {STEPS}",
        ),
    )
    story.fires(111)
    story.check()


def test_a_page_ends_when_its_group_is_deleted(watched):
    watched.deadline("3600x9 stale", used=None)
    watched.seen()
    watched.fires(9, WARNING, PAGE)
    watched.fires(26)
    watched.check()


@pytest.mark.parametrize(
    ("deadline", "expected"),
    [
        ({"used": thresholds.NO_MARGIN_USED_RATIO + 0.001}, [NO_MARGIN]),
        ({"used": thresholds.NO_MARGIN_USED_RATIO}, []),
        ({"time_to_loss": WEEK / 2}, [NO_MARGIN]),
        ({"time_to_loss": WEEK / 2 - 1}, [WARNING]),
        ({"time_to_loss": None}, []),
        ({"cause": "tombstones"}, []),
    ],
)
def test_keeping_pace_at_the_edge_warns_after_an_hour(watched, deadline, expected):
    for replica in "ab":
        watched.deadline(**{"time_to_loss": float("inf"), "used": 0.95} | deadline, replica=replica)
    watched.seen()
    watched.fires(59, *(labels for labels in expected if labels != NO_MARGIN))
    watched.fires(60, *expected)
    watched.check()


@pytest.mark.parametrize(("certainty", "severity"), [("proven", "critical"), ("suspected", "warning")])
def test_a_loss_alerts_from_its_first_sample_for_an_hour(watched, certainty, severity):
    for replica in "ab":
        watched.metric("last_loss_timestamp_seconds", "_x10 600x110", certainty=certainty, replica=replica, **PAIR)
    watched.seen()
    watched.fires(9)
    watched.fires(10, lost(severity, certainty))
    watched.fires(69, lost(severity, certainty))
    watched.fires(76)
    watched.check()


def test_an_old_loss_that_a_restart_brings_back_stays_quiet(watched):
    watched.metric("last_loss_timestamp_seconds", "_x100 60x20", certainty="proven", **PAIR)
    watched.seen()
    watched.fires(101)
    watched.check()


def test_a_first_start_with_300_abandoned_groups_gives_one_warning_and_no_page(watched):
    for number in range(300):
        pair = PAIR | {"consumergroup": f"abandoned-{number}"}
        watched.deadline("0x20", window=f"{WEEK}x20", used="1.5x20", **pair)
        watched.deadline("0x20", window=f"{WEEK}x20", used="1.2x20", cause="size", replica="b", **pair)
        watched.metric("last_loss_timestamp_seconds", "0+60x20", certainty="proven", **pair)
    watched.fires(20, DORMANT)
    text = (
        "Pairs of group and topic at risk: 300. List them with `kafka-headroom status`. Delete or exclude the "
        "abandoned groups, and name the others in --expect-groups so that they page."
    )
    watched.says(20, (DORMANT, "Groups that were never seen reading are running out of time", text))
    watched.check()


def test_dormant_pairs_warn_once_for_each_owner_past_the_threshold(watched):
    edge = thresholds.WARNING_USED_RATIO
    for group, owner, used in [("a", "payments", 0.95), ("b", "payments", 2), ("c", "", edge + 0.01), ("d", "x", edge)]:
        watched.deadline(float("inf"), used=used, consumergroup=group, owner=owner)
    watched.fires(70, DORMANT, DORMANT | {"owner": "payments"})
    watched.check()
