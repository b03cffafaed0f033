"""A pytest plugin that keeps only the tests that can meet a real broker: `pytest -p lab.real_broker`."""

import inspect
from functools import cache

from lab import kafka


def pytest_collection_modifyitems(config, items):
    kept, dropped = [], []
    for item in items:
        (kept if _meets_a_broker(item) else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


def _meets_a_broker(item):
    return "kafka" in item.fixturenames or item.path.parent.name == "contract" or _starts_its_own(item.module)


@cache
def _starts_its_own(module):
    """Whether it imports Kafka, or something from a helper module that does."""
    helpers = {inspect.getmodule(value) for value in vars(module).values()} - {kafka}
    return any(getattr(each, "Kafka", None) is kafka.Kafka for each in {module, *helpers})
