"""Doing one thing for each cluster, all at once."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from structlog.contextvars import bound_contextvars

Item = TypeVar("Item")
Result = TypeVar("Result")


def named_in_logs(cluster: str | None) -> AbstractContextManager[None]:
    """Also in the polls and audits that begin inside the block."""
    return bound_contextvars(cluster=cluster) if cluster else nullcontext()


def for_each_cluster(work: Callable[[Item], Result], items: Mapping[str, Item]) -> dict[str, Future[Result]]:
    """Unlike a ThreadPoolExecutor's, these threads do not keep the process alive after Ctrl-C."""
    results = {name: Future[Result]() for name in items}

    def run(name: str) -> None:
        try:
            with named_in_logs(name):
                results[name].set_result(work(items[name]))
        except Exception as error:
            results[name].set_exception(error)

    for name in items:
        threading.Thread(target=run, args=(name,), name="cluster", daemon=True).start()
    return results
