"""Polling a single topic, which stays quick on a large cluster."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kafka_headroom.cli.source import one_poll
from kafka_headroom.config.model import Settings

if TYPE_CHECKING:
    from kafka_headroom.advice.subject import Subject


@contextmanager
def one_topic(settings: Settings, name: str, *, with_groups: bool) -> Iterator["Subject"]:
    """The name beats the topic filters. The spinner runs until the block ends, so print after it."""
    from kafka_headroom.advice.subject import Subject

    narrowed = {"topics": re.compile(re.escape(name)), "exclude_topics": None}
    if not with_groups:
        narrowed |= {"exclude_groups": re.compile(".*", re.DOTALL), "expect_groups": None}
    with one_poll(settings.model_copy(update=narrowed)) as polled:
        polled.step(f"Looking at {name}")
        yield Subject.named(name, polled.cluster, polled.snapshot, polled.live())
