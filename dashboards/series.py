"""PromQL that the dashboards share. Replicas report the same things, so every query takes their min or max."""

CLUSTER_LABEL = "kafka_cluster"
CLUSTER = f'{CLUSTER_LABEL}=~"$cluster"'
PAIR_LABELS = f"{CLUSTER_LABEL}, consumergroup, topic, owner"
CAUSE_LABELS = f"{PAIR_LABELS}, cause"
LOSS_LABELS = f"{PAIR_LABELS}, certainty"
TOPIC_LABELS = f"{CLUSTER_LABEL}, topic"
FINDING_LABELS = f"{TOPIC_LABELS}, level, check, owner"
DISK_LABELS = f"{CLUSTER_LABEL}, broker, log_dir"
EXPORTER_LABELS = f"{CLUSTER_LABEL}, job"
BROKER_LABELS = f"{CLUSTER_LABEL}, instance"
ADDRESS_LABEL = "url"


def legend(text: str) -> str:
    return text + " {{" + CLUSTER_LABEL + "}}"


PAIR_LEGEND = legend("{{consumergroup}} on {{topic}}")
CAUSE_LEGEND = legend("{{consumergroup}} on {{topic}} ({{cause}})")
TOPIC_LEGEND = legend("{{topic}}")
EXPORTER_LEGEND = legend("{{job}}")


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


def unless_any(missing: str, expression: str) -> str:
    """Nothing, which reads as unknown, while the figure would leave out those that are `missing`."""
    return f"({expression} unless on () ({missing}))"


def with_address(labels: str, rows: str) -> str:
    """Adds where the pages of each row's cluster are: --external-url, or else the address of one replica."""
    stated, unstated = (of_cluster("web_info", f'{ADDRESS_LABEL}{test}""') for test in ("!=", "="))
    scraped = f'label_join({unstated}, "{ADDRESS_LABEL}", "://", "scheme", "instance")'
    one = f"topk by ({CLUSTER_LABEL}) (1, {stated} or on ({CLUSTER_LABEL}) {scraped})"
    return f"group by ({labels}) ({rows}) * on ({CLUSTER_LABEL}) group_left ({ADDRESS_LABEL}) {one}"


def findings(*matchers: str) -> str:
    return most(FINDING_LABELS, of_topic("findings", 'owner=~"$owner"', *matchers))


def losses_in_range() -> str:
    """How long ago each pair's losses last grew, if that is inside the time range."""
    last_loss = f"max_over_time({of_pair('last_loss_timestamp_seconds')}[$__range])"
    return f"time() - {most(LOSS_LABELS, last_loss)} < $__range_s"
