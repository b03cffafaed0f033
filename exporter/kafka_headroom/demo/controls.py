"""The demo's controls: the only routes that take a POST, and all that they can reach is a simulator."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kafka_headroom.audit.engine.subjects.values import from_units
from kafka_headroom.demo.demo import Demo
from kafka_headroom.demo.same_site import refusal
from kafka_headroom.errors import UserError
from kafka_headroom.server.bodies import json_body
from kafka_headroom.server.http import Handler, Request, Response
from kafka_headroom.server.static_files import PRIVATE

MAX_SPEED = 86_400
_Short = Annotated[str, Field(max_length=200)]


class _Control(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    def apply(self, demo: Demo) -> None:
        raise NotImplementedError


class _StopGroup(_Control):
    group: str

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.stop_group(self.group)


class _SlowGroup(_Control):
    group: str
    speed: _Short

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.set_group_speed(self.group, self.speed)


class _RestartGroup(_Control):
    group: str

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.restart_group(self.group)


class _AlterTopic(_Control):
    topic: str
    settings: dict[_Short, _Short | None]

    def apply(self, demo: Demo) -> None:
        typed = {key: text and (from_units(key, text) or text) for key, text in self.settings.items()}
        demo.run.sandbox.alter_topic(self.topic, typed)


class _ApplyFix(_Control):
    topic: str

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.apply_fix(self.topic)


class _Write(_Control):
    topic: str
    partition: Annotated[int, Field(ge=0)]
    key: _Short | None
    value: _Short | None

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.write(self.topic, self.partition, self.key, self.value)


class _SetBroker(_Control):
    broker: int
    up: bool

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.set_broker(self.broker, self.up)


class _SetCleaner(_Control):
    running: bool

    def apply(self, demo: Demo) -> None:
        demo.run.sandbox.set_cleaner(self.running)


class _SetSpeed(_Control):
    speed: Annotated[float, Field(ge=0, le=MAX_SPEED)]  # 0 pauses

    def apply(self, demo: Demo) -> None:
        demo.run.pacer.speed = self.speed


class _StartAgain(_Control):
    def apply(self, demo: Demo) -> None:
        demo.start_again()


_CONTROLS: dict[str, type[_Control]] = {
    "stop-group": _StopGroup,
    "slow-group": _SlowGroup,
    "restart-group": _RestartGroup,
    "alter-topic": _AlterTopic,
    "apply-fix": _ApplyFix,
    "write": _Write,
    "broker": _SetBroker,
    "cleaner": _SetCleaner,
    "speed": _SetSpeed,
    "start-again": _StartAgain,
}


def control_routes(demo: Demo, listen: str) -> dict[tuple[str, str], Handler]:
    return {("POST", f"{PRIVATE}/demo/{name}"): _handler(kind, demo, listen) for name, kind in _CONTROLS.items()}


def _handler(kind: type[_Control], demo: Demo, listen: str) -> Callable[[Request], Response]:
    def outcome(request: Request) -> tuple[HTTPStatus, str | None]:
        if reason := refusal(request.headers, listen):
            return HTTPStatus.FORBIDDEN, reason
        try:
            kind.model_validate_json(request.body).apply(demo)
        except ValidationError as error:
            first = error.errors()[0]
            return HTTPStatus.BAD_REQUEST, f"{'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}"
        except UserError as error:
            return HTTPStatus.OK, str(error)  # the request was sound, and this is the cluster's answer to it
        return HTTPStatus.OK, None

    def handle(request: Request) -> Response:
        status, reason = outcome(request)
        return json_body({"refused": reason}).respond(request, status)

    return handle
