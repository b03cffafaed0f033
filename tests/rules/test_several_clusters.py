"""One exporter with two clusters, which have a group and a topic of the same names."""

from tests.rules.story import HOUR, PAIR, WEEK, alert

EDGE = {"kafka_cluster": "it's edge"}


def test_an_alert_is_about_one_cluster_and_leads_to_it(watched):
    watched.exporter(**EDGE)
    for cluster, seconds, partition in (({}, WEEK, 1), (EDGE, HOUR, 2)):
        watched.deadline(seconds, **cluster)
        watched.seen(**cluster)
        watched.metric("worst_partition", partition, cause="time", **PAIR | cluster)
        watched.metric("web_info", 1, scheme="http", **cluster)
    page = alert("KafkaLagNearRetention", "critical", cause="time", **PAIR | EDGE)
    text = (
        "At its present pace it has 1h 0m 0s until retention.ms can delete them. Raise retention.ms now. The worst is"
        " partition 2. For the steps, run `kafka-headroom group --url http://a:9797 --cluster 'it'\\''s edge' billing`."
    )
    watched.fires(2, page)
    watched.says(2, (page, "Group billing is about to lose unread records on orders", text))
    watched.check()


def test_a_group_that_was_seen_on_one_cluster_does_not_page_on_another(watched):
    watched.exporter(**EDGE)
    watched.deadline(WEEK)
    watched.seen()
    watched.deadline(HOUR, used=0.99, **EDGE)
    watched.fires(6, alert("KafkaDormantGroupsAtRisk", "warning", **EDGE))
    watched.check()


def test_one_cluster_that_is_down_pages_and_holds_only_its_own_alerts(watched):
    watched.exporter(up="1x4 0x60", last_success="0+60x4 240x60", **EDGE)
    for cluster in ({}, EDGE):
        watched.deadline(f"{HOUR}x4 stale", **cluster)
        watched.seen(**cluster)
    held = alert("KafkaLagNearRetention", "critical", cause="time", **PAIR | EDGE)
    watched.fires(30, held, alert("KafkaHeadroomDown", "critical", **EDGE))
    watched.check()


def test_a_cluster_whose_first_poll_never_ends_warns(watched):
    watched.metric("polls_total", 9)
    watched.metric("polls_total", 0, **EDGE)
    watched.fires(4)
    watched.fires(5, alert("KafkaHeadroomAbsent", "warning", **EDGE))
    watched.check()
