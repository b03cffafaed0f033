"""MirrorMaker 2's positions, from Connect's REST API."""

from contextlib import suppress
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from kafka_headroom.model.reader import ReaderState, SourceError
from kafka_headroom.readers.access import Endpoint, StatusError
from kafka_headroom.readers.positions import Partition


class _SourcePartition(BaseModel):
    topic: str
    partition: Partition


class _LastCopied(BaseModel):
    offset: Annotated[int, Field(lt=2**63 - 2)]


class _Entry(BaseModel):
    partition: _SourcePartition
    offset: _LastCopied | None


class _Offsets(BaseModel):
    offsets: list[_Entry]


class _Task(BaseModel):
    state: str


class _Status(BaseModel):
    tasks: list[_Task]


def read_mirror(connect: Endpoint, connector: str) -> ReaderState:
    path, positions = f"/connectors/{quote(connector, safe='')}", dict[str, dict[int, int]]()
    try:
        entries = _Offsets.model_validate_json(connect.get(f"{path}/offsets")).offsets
    except StatusError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        raise SourceError(f"{connect.host} has no connector {connector}, or is older than Kafka 3.5") from None
    except ValidationError:
        raise SourceError(
            f"{connect.host} did not give the offsets of a MirrorSourceConnector for {connector}"
        ) from None
    for entry in entries:
        if entry.offset and entry.offset.offset >= 0:
            positions.setdefault(entry.partition.topic, {})[entry.partition.partition] = entry.offset.offset + 1
    return ReaderState(positions, _is_running(connect, path))


def _is_running(connect: Endpoint, path: str) -> bool:
    """Without this, a connector is known to run only once its offsets have moved."""
    with suppress(SourceError, ValidationError):
        return any(task.state == "RUNNING" for task in _Status.model_validate_json(connect.get(f"{path}/status")).tasks)
    return False
