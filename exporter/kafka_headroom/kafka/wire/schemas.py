"""Replies about the newer kinds of group, which kafka-python does not know. Versions are those in apis.py."""

from kafka_headroom.kafka.wire.encoding import BOOL, INT16, INT32, INT64, STRING, UUID, Schema, nullable


def _described(fields: dict[str, Schema]) -> Schema:
    group: dict[str, Schema] = {
        "error": INT16,
        "message": STRING,
        "name": STRING,
        "state": STRING,
        "epoch": INT32,
        "assignment_epoch": INT32,
        **fields,
        "operations": INT32,
    }
    return {"throttle": INT32, "groups": [group]}


_CLIENT: dict[str, Schema] = {"client_id": STRING, "client_host": STRING}
_PARTITIONS: Schema = {"topics": [{"id": UUID, "name": STRING, "partitions": [INT32]}]}

_CONSUMER: Schema = {
    "id": STRING,
    "instance": STRING,
    "rack": STRING,
    "epoch": INT32,
    **_CLIENT,
    "subscribed": [STRING],
    "pattern": STRING,
    "assignment": _PARTITIONS,
    "target": _PARTITIONS,
}
CONSUMER_GROUPS = _described({"assignor": STRING, "members": [_CONSUMER]})

_SHARE_CONSUMER: Schema = {
    "id": STRING,
    "rack": STRING,
    "epoch": INT32,
    **_CLIENT,
    "subscribed": [STRING],
    "assignment": _PARTITIONS,
}
SHARE_GROUPS = _described({"assignor": STRING, "members": [_SHARE_CONSUMER]})

_PAIRS: Schema = [{"key": STRING, "value": STRING}]
_INTERNAL_TOPICS: Schema = [{"name": STRING, "partitions": INT32, "replicas": INT16, "configs": _PAIRS}]
_SUBTOPOLOGY: Schema = {
    "id": STRING,
    "sources": [STRING],
    "repartition_sinks": [STRING],
    "changelogs": _INTERNAL_TOPICS,
    "repartition_sources": _INTERNAL_TOPICS,
}
_TASK_OFFSETS: Schema = [{"subtopology": STRING, "partition": INT32, "offset": INT64}]
_TASKS: Schema = [{"subtopology": STRING, "partitions": [INT32]}]
_TASK_ASSIGNMENT: Schema = {"active": _TASKS, "standby": _TASKS, "warmup": _TASKS}
_STREAMS_THREAD: Schema = {
    "id": STRING,
    "epoch": INT32,
    "instance": STRING,
    "rack": STRING,
    **_CLIENT,
    "topology_epoch": INT32,
    "process": STRING,
    "endpoint": nullable({"host": STRING, "port": INT16}),
    "tags": _PAIRS,
    "offsets": _TASK_OFFSETS,
    "end_offsets": _TASK_OFFSETS,
    "assignment": _TASK_ASSIGNMENT,
    "target": _TASK_ASSIGNMENT,
    "classic": BOOL,
}
STREAMS_GROUPS = _described(
    {"topology": nullable({"epoch": INT32, "subtopologies": [_SUBTOPOLOGY]}), "members": [_STREAMS_THREAD]}
)


def _share_offsets(more: dict[str, Schema]) -> Schema:
    start: Schema = {"partition": INT32, "offset": INT64, "epoch": INT32, **more, "error": INT16, "message": STRING}
    topic: Schema = {"name": STRING, "id": UUID, "partitions": [start]}
    return {"throttle": INT32, "groups": [{"name": STRING, "topics": [topic], "error": INT16, "message": STRING}]}


SHARE_OFFSETS = [_share_offsets({}), _share_offsets({"lag": INT64})]  # by version
