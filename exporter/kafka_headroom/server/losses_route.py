"""/api/v1/losses. A ledger can be large, so its text is sent as it is made, and never kept."""

import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus

from pydantic import ValidationError

from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.losses_json import loss_entries, losses_text
from kafka_headroom.server.bodies import JSON, json_body, streamed
from kafka_headroom.server.http import Handler, Request, Response
from kafka_headroom.text.validation import describe_problem

_PARAMETERS = ("since", "groups", "topics", "owner", "limit")  # read like the flags of `losses`


def losses_handler(
    settings: Settings, losses: Callable[[LossQuery], Sequence[Loss]], addresses: Callable[[], Mapping[str, str]]
) -> Handler:
    def handle(request: Request) -> Response:
        try:
            found = losses(_query(request, settings))
        except UserError as error:
            return json_body({"schema": SCHEMA, "error": str(error)}).respond(request, HTTPStatus.BAD_REQUEST)
        return streamed(losses_text(loss_entries(found, addresses(), settings.owner_map())), JSON, request)

    return handle


def _query(request: Request, settings: Settings) -> LossQuery:
    try:
        asked = Settings.model_validate({name: request.query[name] for name in _PARAMETERS if request.query.get(name)})
    except ValidationError as error:
        detail = error.errors()[0]
        raise UserError(f"{detail['loc'][0]}: {describe_problem(detail, Settings)}") from None
    return asked.model_copy(update={"owners": settings.owners}).loss_query(time.time())
