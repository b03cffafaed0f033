from lab.versions import pytest_collection_modifyitems, pytest_configure  # noqa: F401
