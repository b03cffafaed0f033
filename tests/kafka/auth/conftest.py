import os

import pytest

from lab.certificates import Identity


@pytest.fixture(autouse=True)
def _only_loopback(monkeypatch):
    """No proxy, and nowhere for the AWS library to look for credentials but the variables that a test sets."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CREDENTIAL_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture(scope="session")
def ca():
    return Identity.authority()
