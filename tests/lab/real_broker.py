"""A pytest plugin that keeps only the tests that can meet a real broker: `pytest -p tests.lab.real_broker`."""


def pytest_collection_modifyitems(config, items):
    kept, dropped = [], []
    for item in items:
        (kept if _meets_a_broker(item) else dropped).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


def _meets_a_broker(item):
    shares_one = "kafka" in item.fixturenames
    starts_its_own = hasattr(item.module, "Kafka")
    return shares_one or starts_its_own or item.path.parent.name == "contract"
