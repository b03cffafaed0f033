"""The first page: every pair, or one owner's, and the ones that its headline is about."""

from kafka_headroom.model.forecast.consumer import Doubt, Risk
from kafka_headroom.model.forecast.snapshot import Pairs, Snapshot
from kafka_headroom.report.pages.listing import Json, Query
from kafka_headroom.report.pages.nearest import nearest_first
from kafka_headroom.report.pages.pairs import Row, of_owner, pair_json, pairs_page, risk_counts


def groups_page(snapshot: Snapshot, query: Query) -> Json:
    return page_of_pairs(snapshot.pairs, query, pair_json)


def page_of_pairs(pairs: Pairs, query: Query, row: Row) -> Json:
    order = of_owner(pairs, nearest_first(pairs), query)
    at_risk = next((index for index in order if Risk.LOST < pairs.risk[index] <= Risk.WARNING), None)
    expired = next((index for index in order if pairs.why_unknown[index] == Doubt.EXPIRED), None)
    return {
        "pairs": pairs_page(pairs, order, query, row=row),
        "risks": risk_counts(pairs, order),
        "owners": sorted({owner for _, _, owner in pairs.names if owner}),
        **{
            key: None if index is None else row(pairs, index)
            for key, index in (("worst", order[0] if order else None), ("next", at_risk), ("expired", expired))
        },
    }
