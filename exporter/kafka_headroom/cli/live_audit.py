"""Giving an audit its cluster: from one poll, or from a running `serve`."""

import math
from collections.abc import Callable
from dataclasses import replace

from kafka_headroom.cli.source import asks_serve, one_poll
from kafka_headroom.config.model import Settings
from kafka_headroom.model.audit.finding import AuditResult
from kafka_headroom.model.audit.live import Impact, LiveCluster
from kafka_headroom.model.cluster.topic_config import Limits
from kafka_headroom.model.names import NameFilter
from kafka_headroom.report.terminal import progress

_MOST_SAMPLES = 50  # each reads up to 10,000 records

Audit = Callable[[LiveCluster], AuditResult]


def audit_live(settings: Settings, step: str, audit: Audit) -> tuple[AuditResult, LiveCluster]:
    """Raises ClusterError if the cluster, or the exporter, cannot be asked."""
    if asks_serve(settings):
        with progress(step):
            return _through_serve(settings, audit)
    from kafka_headroom.audit.live.second_look import with_second_look

    with one_poll(settings) as polled:
        polled.step(step)
        live, logs = polled.live(_MOST_SAMPLES), polled.snapshot.logs
        live = with_second_look(polled.cluster, logs.topology, live) if logs and settings.bootstrap else live
        return audit(live), live


def _through_serve(settings: Settings, audit: Audit) -> tuple[AuditResult, LiveCluster]:
    """The checks run here. What they ask of the logs is collected and sent together, and then they run again."""
    from kafka_headroom.cli.remote import ask, refuse_group_filters
    from kafka_headroom.report.transfer import MOST_QUESTIONS, ClusterAnswer, LogAnswer, LogQuestion, packed

    refuse_group_filters(settings)
    answers: dict[LogQuestion, LogAnswer | None] = {}

    def answer(question: LogQuestion) -> LogAnswer:
        new_sample = question.limits is None and question not in answers
        if new_sample and sum(each.limits is None for each in answers) >= _MOST_SAMPLES:
            return LogAnswer()
        return answers.setdefault(question, None) or LogAnswer()

    def impact(topic: str, limits: Limits) -> Impact | None:
        """NaN equals nothing, so a question with one would never count as answered."""
        if math.isnan(limits.retention_seconds + limits.retention_bytes):
            return None
        return answer(LogQuestion(topic, replace(limits, tombstone_seconds=0))).impact

    shared, wanted = ask(settings, "cluster", {}, ClusterAnswer), NameFilter(settings.topics, settings.exclude_topics)
    loads = {each.topic.name: each.load for each in shared.topics}
    live = LiveCluster(
        cluster_id=shared.cluster_id,
        now=shared.now,
        broker_count=shared.broker_count,
        topics=[
            replace(each.topic, config=None if each.config is None else shared.configs[each.config])
            for each in shared.topics
            if wanted.allows(each.topic.name)
        ],
        impact=impact,
        sample=lambda topic: answer(LogQuestion(topic)).sample,
        broker_configs=shared.broker_configs,
        load=loads.__getitem__,
        hidden_groups=shared.hidden_groups,
    )
    while True:
        result = audit(live)
        if not (unanswered := [question for question, known in answers.items() if known is None]):
            return result, live
        for first in range(0, len(unanswered), MOST_QUESTIONS):
            questions = unanswered[first : first + MOST_QUESTIONS]
            replies = ask(settings, "logs", packed(list[LogQuestion], questions), list[LogAnswer])
            answers.update(zip(questions, replies, strict=True))
