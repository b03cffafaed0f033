"""PromQL that the dashboards share. Replicas report the same things, so every query takes their min or max."""

CLUSTER = 'kafka_cluster=~"$cluster"'
PAIR_LABELS = "kafka_cluster, consumergroup, topic, owner"
CAUSE_LABELS = f"{PAIR_LABELS}, cause"
TOPIC_LABELS = "kafka_cluster, topic"
PAIR_LEGEND = "{{consumergroup}} on {{topic}} {{kafka_cluster}}"
CAUSE_LEGEND = "{{consumergroup}} on {{topic}} ({{cause}}) {{kafka_cluster}}"
TOPIC_LEGEND = "{{topic}} {{kafka_cluster}}"


def of_cluster(name: str, *matchers: str) -> str:
    return f"kafka_headroom_{name}{{{', '.join((CLUSTER, *matchers))}}}"


def of_topic(name: str, *matchers: str) -> str:
    return of_cluster(name, 'topic=~"$topic"', *matchers)


def of_pair(name: str, *matchers: str) -> str:
    return of_topic(name, 'owner=~"$owner"', 'consumergroup=~"$group"', *matchers)


def least(labels: str, series: str) -> str:
    return f"min by ({labels}) ({series})"


def most(labels: str, series: str) -> str:
    return f"max by ({labels}) ({series})"


def finite(expression: str) -> str:
    """+Inf means never. A graph cannot scale to it, so it is drawn as a gap."""
    return f"{expression} < +Inf"


def findings(*matchers: str) -> str:
    return most("kafka_cluster, topic, owner, check, level", of_topic("findings", 'owner=~"$owner"', *matchers))


def losses_in_range() -> str:
    """How long ago each pair's losses last grew, if that is inside the time range."""
    last_loss = f"max_over_time({of_pair('last_loss_timestamp_seconds')}[$__range])"
    return f"time() - {most(f'{PAIR_LABELS}, certainty', last_loss)} < $__range_s"
