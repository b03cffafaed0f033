"""Searching and paging on the server, so that a browser gets one screenful however large the cluster is."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

Query = Mapping[str, str]  # from an address that people can edit: what makes no sense gives the default
Json = dict[str, Any]
Item = TypeVar("Item")

PAGE_SIZE = 50


def searched(items: Sequence[Item], query: Query, texts: Callable[[Item], Sequence[str | None]]) -> Sequence[Item]:
    """Those in whose texts every word of `q` occurs."""
    words = query.get("q", "").casefold().split()

    def matches(item: Item) -> bool:
        text = " ".join(filter(None, texts(item))).casefold()
        return all(word in text for word in words)

    return list(filter(matches, items)) if words else items


def paged(items: Sequence[Item], page: str | None, row: Callable[[Item], Json], size: int = PAGE_SIZE) -> Json:
    pages = max(1, -(-len(items) // size))
    number = min(max(1, int(page)), pages) if page and re.fullmatch("[0-9]{1,9}", page) else 1
    rows = [row(item) for item in items[(number - 1) * size : number * size]]
    return {"total": len(items), "page": number, "pages": pages, "size": size, "rows": rows}
