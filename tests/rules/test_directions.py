"""What an alert tells beyond its labels: the worst partition, the links and the contact."""

import pytest

from tests.rules.story import HOUR, PAIR, alert

DEADLINE = "At its present pace it has 1h 0m 0s until retention.ms can delete them. Raise retention.ms now."


def page(more, **labels):
    labels = PAIR | labels
    summary = f"Group {labels['consumergroup']} is about to lose unread records on orders"
    return alert("KafkaLagNearRetention", "critical", cause="time", **labels), summary, f"{DEADLINE} {more}"


def steps(name="billing", exporter="http://a:9797"):
    return f"For the steps, run `kafka-headroom group --url {exporter} --cluster main {name}`."


def test_another_worst_partition_changes_the_text_and_not_the_alert(watched):
    watched.deadline(HOUR)
    watched.seen()
    watched.metric("worst_partition", "0 0 0 1000000 1000000", cause="time", **PAIR)
    watched.metric("worst_partition", 7, cause="size", **PAIR)
    watched.metric("worst_partition", 8, cause="time", kafka_cluster="edge", replica="0", **PAIR)
    # A new alert would wait two minutes again.
    watched.says(2, page(f"The worst is partition 0. {steps()}"))
    watched.says(3, page(f"The worst is partition 1000000. {steps()}"))
    watched.check()


@pytest.mark.parametrize(
    ("labels", "exporter"),
    [
        ({"scheme": "https"}, "https://a:9797"),
        ({"scheme": "http", "url": "https://example.com/kafka"}, "https://example.com/kafka"),
    ],
)
def test_links_lead_to_the_exporter_of_the_alerts_cluster(watched, labels, exporter):
    watched.deadline(HOUR)
    watched.seen()
    watched.metric("web_info", 1, **labels)
    watched.metric("web_info", 1, scheme="http", kafka_cluster="edge", replica="0")
    watched.says(2, page(steps(exporter=exporter)), exporter=exporter)
    watched.check()


def test_the_runbook_of_an_absent_exporter_comes_from_another(story):
    story.exporter(up="1x5 stale", last_success=None)
    story.metric("web_info", "1x5 stale", scheme="http")
    story.metric("web_info", 1, scheme="http", kafka_cluster="edge", replica="b")
    text = "Nothing warns of a loss until it does. "
    text += "Check that the exporter runs, and its entry on Prometheus's targets page."
    absent = alert("KafkaHeadroomAbsent", "warning"), "Prometheus gets no metrics from kafka-headroom", text
    story.says(15, absent, exporter="http://b:9797")
    story.check()


def test_the_contact_is_that_of_the_alerts_owner(watched):
    watched.deadline(HOUR, owner="payments")
    watched.seen(owner="payments")
    watched.metric("owner_info", 1, owner="ads", contact="#ads")
    watched.metric("owner_info", 1, owner="payments", contact="#payments-oncall")
    watched.says(2, page(f"{steps()} Contact: #payments-oncall", owner="payments"))
    watched.check()


@pytest.mark.parametrize(
    ("group", "typed"),
    [('it\'s $(a) & "b" \\ 50% é', "'it'\\''s $(a) & \"b\" \\ 50% é'"), ("--help", "-- --help")],
)
def test_any_name_is_looked_up_linked_and_quoted(watched, group, typed):
    watched.deadline(HOUR, consumergroup=group)
    watched.seen(consumergroup=group)
    watched.metric("worst_partition", 3, cause="time", **PAIR | {"consumergroup": group})
    watched.says(2, page(f"The worst is partition 3. {steps(typed)}", consumergroup=group))
    watched.check()
