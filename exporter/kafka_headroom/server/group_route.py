"""/api/v1/group, and the group's page."""

import time

from kafka_headroom.advice.group.look import Look, no_such_group, pairs_of
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.model.forecast.loss import Loss
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.model.forecast.snapshot import Snapshot
from kafka_headroom.model.names import NameFilter, exactly
from kafka_headroom.model.poll.observation import UnknownKind
from kafka_headroom.report.group_json import group_json
from kafka_headroom.report.pages.group import group_page
from kafka_headroom.report.pages.listing import Json, Query
from kafka_headroom.server.exporter import Exporter
from kafka_headroom.server.group_looks import GroupLooks
from kafka_headroom.server.http import Handler, Request
from kafka_headroom.server.losses_route import LossRoutes
from kafka_headroom.server.rate_limit import BusyError, NotFoundError, RateLimit, limited


class GroupRoutes:
    def __init__(self, exporter: Exporter, looks: GroupLooks, losses: LossRoutes) -> None:
        self._exporter, self._looks, self._losses = exporter, looks, losses

    def routes(self) -> dict[tuple[str, str], Handler]:
        """The looks have a tighter limit of their own. This one is for the work of answering."""
        return {("GET", "/api/v1/group"): limited(RateLimit(burst=200, seconds=0.05), self._group)}

    def page(self, snapshot: Snapshot, query: Query) -> Json:
        name, ledger = query.get("name", ""), self._losses.ledger()
        try:
            losses = self._losses_of(name, snapshot)
            look = self._look(name, snapshot)
        except BusyError as error:
            look = Look(name, snapshot, error=str(error))
        except UserError as error:
            return {"name": name, "refused": str(error)}
        group = group_json(look, snapshot, losses, ledger, self._losses.settings.contacts())
        return {"name": name} | group_page(group, snapshot, losses, ledger, query, time.time())

    def _group(self, request: Request) -> Json:
        if (name := request.query.get("name")) is None:
            raise UserError("name the group, as in /api/v1/group?name=billing")
        if not (snapshot := self._exporter.published.snapshot):
            raise ClusterError("the first poll has not finished")
        losses, ledger = self._losses_of(name, snapshot), self._losses.ledger(request.query)
        return group_json(self._look(name, snapshot), snapshot, losses, ledger, self._losses.settings.contacts())

    def _losses_of(self, name: str, snapshot: Snapshot) -> list[Loss]:
        """Raises unless the group is known. One that was deleted is known for as long as it has losses."""
        losses = list(self._losses.select(LossQuery(groups=NameFilter(exactly([name])))))
        if losses or pairs_of(name, snapshot):
            return losses
        if not snapshot.up:
            raise ClusterError(f"no group named {name!r} was seen, and the last poll failed: {snapshot.error}")
        groups = {snapshot.pairs.names[index][0] for index in snapshot.pairs.riskiest_first.tolist()}
        hidden = (each.reason for each in snapshot.unknown if each.kind is UnknownKind.GROUP and each.withheld)
        raise NotFoundError(no_such_group(name, groups) + "".join(f" (some cannot be seen: {why})" for why in hidden))

    def _look(self, name: str, snapshot: Snapshot) -> Look:
        if not snapshot.up:
            return Look(name, snapshot, error=f"the last poll failed: {snapshot.error}")
        if not pairs_of(name, snapshot):
            return Look(name, snapshot, partitions=())
        try:
            return self._looks.at(name)
        except ClusterError as error:
            return Look(name, snapshot, error=str(error))
