"""/api/v1/losses, and the ledger's page and CSV. A ledger can be large, so its text is sent as it is made."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import chain

from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import EVERY_LOSS, LossQuery
from kafka_headroom.report.clusters import joint_losses
from kafka_headroom.report.json_text import SCHEMA
from kafka_headroom.report.losses_csv import losses_csv
from kafka_headroom.report.losses_json import Entry, Ledger, losses_text
from kafka_headroom.report.pages.listing import Json, Query
from kafka_headroom.report.pages.losses import filtered, losses_page
from kafka_headroom.server.bodies import JSON, json_body, streamed
from kafka_headroom.server.http import Request, Response
from kafka_headroom.server.on_demand import asked_settings

_PARAMETERS = ("since", "groups", "topics", "owner", "limit")  # read like the flags of `losses`
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads a file in the system's code page


@dataclass(frozen=True)
class LossRoutes:
    settings: Settings
    select: Callable[[LossQuery], Sequence[Loss]]
    addresses: Callable[[], Mapping[str, str]] = dict

    def ledger(self, query: Query | None = None) -> Ledger:
        """The asker's `client_config` is only written into commands. It is never opened."""
        properties = (query or {}).get("client_config") or self.settings.command_config()
        return Ledger(self.addresses(), self.settings.owner_map(), properties, self.settings.entry_name)

    def json(self, request: Request) -> Response:
        return losses_response([self], request)

    def entries(self, query: Query) -> Iterator[Entry]:
        asked = asked_settings(query, _PARAMETERS, self.settings)
        return self.ledger(query).entries(self.select(asked.loss_query(time.time())))

    def page(self, query: Query) -> Json:
        return losses_page(self.select(EVERY_LOSS), self.ledger(), query, time.time())

    def csv(self, request: Request) -> Response:
        """The rows that the page shows for the same query."""
        ledger = self.ledger()
        lines = losses_csv(ledger.entries(filtered(self.select(EVERY_LOSS), ledger, request.query, time.time())))
        response = streamed(chain([_BYTE_ORDER_MARK], lines), "text/csv; charset=utf-8", request)
        return replace(
            response, headers={**response.headers, "Content-Disposition": 'attachment; filename="losses.csv"'}
        )


def losses_response(clusters: Sequence[LossRoutes], request: Request) -> Response:
    """Of one cluster or several. It is enough that one of them knows the owner."""
    owners = {name: owner for each in clusters for name, owner in each.settings.owners.items()}
    try:
        asked = asked_settings(request.query, _PARAMETERS, clusters[0].settings).model_copy(update={"owners": owners})
        asked.known_owner(loss.owner for each in clusters for loss in each.select(EVERY_LOSS))
    except UserError as error:
        return json_body({"schema": SCHEMA, "error": str(error)}).respond(request, HTTPStatus.BAD_REQUEST)
    entries = joint_losses([each.entries(request.query) for each in clusters], asked.limit)
    return streamed(losses_text(entries), JSON, request)
