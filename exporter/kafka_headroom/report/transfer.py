"""What `plan`, `explain` and `audit` exchange with `serve`, so that they print what they would have found themselves.

These are the product's own objects, and so no part of the promised API.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict

from kafka_headroom.advice.plan.plan import Plan
from kafka_headroom.model.audit.live import Impact, LiveTopic
from kafka_headroom.model.audit.outage import Load
from kafka_headroom.model.cluster.sample import RecordSample
from kafka_headroom.model.cluster.topic_config import Limits, TopicConfig
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.plan_commands import Target

PREFIX = "/api/private"
FORMAT = 1  # raise it when a field changes its meaning; one that is missing is noticed anyway
MOST_QUESTIONS = 20  # in one request, whose address proxies keep under 8 kB

Value = TypeVar("Value")


@dataclass(frozen=True)
class TopicQuestion:
    topic: str
    assignments: Sequence[str] = ()
    downtime: str = ""


@dataclass(frozen=True)
class PlanAnswer:
    plan: Plan
    target: Target


@dataclass(frozen=True)
class SharedTopic:
    topic: LiveTopic  # without its config, which many topics share
    config: int | None
    load: Load


@dataclass(frozen=True)
class ClusterAnswer:
    cluster_id: str
    now: float
    broker_count: int
    topics: Sequence[SharedTopic]
    configs: Sequence[TopicConfig]
    broker_configs: Mapping[int, Mapping[str, str]]
    hidden_groups: Sequence[str]


@dataclass(frozen=True)
class LogQuestion:
    """What these limits would delete from a topic; without limits, a sample of it."""

    topic: str
    limits: Limits | None = None


@dataclass(frozen=True)
class LogAnswer:
    impact: Impact | None = None
    sample: RecordSample | None = None


class _Envelope(BaseModel, Generic[Value]):
    model_config = ConfigDict(ser_json_inf_nan="strings")

    value: Value


def packed(kind: type[Value], value: Value) -> dict[str, Any]:
    envelope = _Envelope[kind].model_construct(value=value)  # type: ignore[valid-type]
    return {"schema": SCHEMA, "format": FORMAT, **json.loads(envelope.model_dump_json(warnings=False))}


def unpacked(kind: type[Value], document: object) -> Value:
    """Raises ValueError for anything else."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("another format")
    return _Envelope[kind].model_validate(document).value  # type: ignore[valid-type]
