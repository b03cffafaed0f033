"""The pytest plugin of `make check`: leaves out the tests that need a server or another program.

`make test` does not load it, so there a missing server fails.
"""

import pytest

from lab import java_apps, kafka, programs

_FIXTURES = {"kafka", "browser", "prometheus"}
_INSTALLS_PACKAGES = "test_packages.py"
_REASON = "needs a server"


def pytest_configure():
    kafka.jars = java_apps.kafka_jar = programs.locate = lambda *_: pytest.skip(_REASON)


def pytest_collection_modifyitems(config, items):
    kept, dropped = [], []
    for item in items:
        needs_one = _FIXTURES.intersection(item.fixturenames) or item.path.name == _INSTALLS_PACKAGES
        (dropped if needs_one else kept).append(item)
    config.hook.pytest_deselected(items=dropped)
    items[:] = kept


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    """A test that starts a server of its own is known only when it asks for one. It ends there, as deselected."""
    if report.skipped and _REASON in str(report.longrepr):
        return "deselected", "", "DESELECTED"
    return None
