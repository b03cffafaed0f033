"""What keeps a server small."""

import importlib
import sys

import pytest

from kafka_headroom.cli.runtime import defer_package
from lab.product import Server
from lab.traffic import unique


@pytest.fixture
def package(tmp_path, monkeypatch):
    (tmp_path / "shelf").mkdir()
    for name, text in {
        "__init__": "from shelf.heavy import WEIGHT",
        "heavy": "WEIGHT = 9",
        "light": "WEIGHT = 1",
    }.items():
        (tmp_path / "shelf" / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield "shelf"
    for name in ("shelf", "shelf.heavy", "shelf.light"):
        sys.modules.pop(name, None)


def test_a_deferred_package_is_initialised_only_when_its_own_names_are_needed(package):
    defer_package(package)
    assert importlib.import_module("shelf.light").WEIGHT == 1
    assert "shelf.heavy" not in sys.modules
    assert importlib.import_module("shelf").WEIGHT == 9
    assert not hasattr(sys.modules["shelf"], "missing")


def test_a_package_that_is_loaded_already_stays_as_it_is(package):
    loaded = importlib.import_module(package)
    defer_package(package)
    assert sys.modules[package] is loaded


def test_a_poll_loads_no_client_web_server_or_file_reader_that_it_does_not_use(kafka, traffic):
    topic = traffic.create(unique("light"))
    traffic.produce(topic, [None] * 3)
    traffic.commit(f"g@{topic}", topic, 1)
    with Server("serve", "-b", kafka.bootstrap, "--topics", topic, env={"PYTHONPROFILEIMPORTTIME": 1}) as server:
        assert server.wait_until_ready().metrics().value("lag_offsets", topic=topic) == 2
        loaded = {line.rpartition("|")[2].strip() for line in server.log.splitlines()}
    unused = {"confluent_kafka", "kafka.producer", "kafka.net", "wsgiref", "kafka_headroom.audit.sources.read"}
    assert loaded & {"numpy", *unused} == {"numpy"}
