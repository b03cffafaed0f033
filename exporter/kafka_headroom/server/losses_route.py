"""/api/v1/losses. A ledger can be large, so its text is sent as it is made, and never kept."""

import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus

from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.losses_json import loss_entries, losses_text
from kafka_headroom.server.bodies import JSON, json_body, streamed
from kafka_headroom.server.http import Handler, Request, Response
from kafka_headroom.server.on_demand import asked_settings

_PARAMETERS = ("since", "groups", "topics", "owner", "limit")  # read like the flags of `losses`


def losses_handler(
    settings: Settings, losses: Callable[[LossQuery], Sequence[Loss]], addresses: Callable[[], Mapping[str, str]]
) -> Handler:
    def handle(request: Request) -> Response:
        try:
            found = losses(asked_settings(request.query, _PARAMETERS, settings).loss_query(time.time()))
        except UserError as error:
            return json_body({"schema": SCHEMA, "error": str(error)}).respond(request, HTTPStatus.BAD_REQUEST)
        return streamed(losses_text(loss_entries(found, addresses(), settings.owner_map())), JSON, request)

    return handle
