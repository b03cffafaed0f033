import inspect
import json
import re
from typing import get_args

import jsonschema
import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.simulator.scenario import events, specs
from kafka_headroom.simulator.scenario.file import BUILT_IN, built_in_names, load_scenario
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.scenario.schema import schema_text
from kafka_headroom.simulator.simulator import Simulator
from kafka_headroom.text.yaml_file import parse_yaml, read_yaml
from lab.home import ROOT

SCHEMA = ROOT / "docs" / "scenario.schema.json"
FORMAT_PAGE = ROOT / "docs" / "scenarios.md"
EVERY_EVENT = """
version: 1
brokers: 2
topics:
  t:
    config:
events:
  - {do: nothing, note: Hello}
  - {do: create_topic, topic: u, partitions: 2, config: {retention.ms: 5}, producer: {rate: 1}}
  - {do: add_partitions, topic: t, count: 1}
  - {do: alter_config, topic: u, config: {retention.ms: null}}
  - {do: change_producer, topic: t, rate: 2, bursts: {every: 1m, lasts: 1s}}
  - {do: write, topic: t, partition: 1, records: [{key: 1.10, value: 007, age: 1h}]}
  - {do: fill, topic: t, count: 10, oldest: 1h}
  - {do: delete_records, topic: t, before: 3}
  - {do: delete_records, topic: t, before: 3000}
  - {do: truncate, topic: t, drop: 0}
  - {do: add_group, group: g, topics: [t], speed: 0.5x, schedule: {every: 1h, lasts: 1m}}
  - {do: change_group, group: g, speed: unlimited}
  - {do: commit, group: h, topic: u, offset: 0}
  - {do: delete_group, group: h}
  - {do: delete_topic, topic: u}
  - {do: stop_broker, broker: 2}
  - {do: start_broker, broker: 2}
  - {do: set_cleaner, running: false}
  - {do: set_faults, refused_apis: [Fetch], silent_brokers: [1]}
  - {do: clear_faults}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(text):
        (tmp_path / "mine.yaml").write_text(text)
        return load_scenario("mine.yaml")

    return loaded


def event_names():
    return [get_args(model.model_fields["do"].annotation)[0] for model in get_args(get_args(events.Event)[0])]


def test_the_published_schema_is_current():
    assert SCHEMA.read_text() == schema_text(), "run: python -m kafka_headroom.simulator.scenario.schema > " + str(
        SCHEMA
    )


def test_the_schema_takes_the_built_in_scenarios_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    for name in built_in_names():
        validator.validate(read_yaml(BUILT_IN / f"{name}.yaml").data)
    for mistake in ({"history": 5}, {"history": "-1h"}, {"topcs": {}}, {"events": [{"do": "write"}]}):
        assert not validator.is_valid({"version": 1, **mistake})


def test_every_kind_of_event_plays(load):
    scenario = load(EVERY_EVENT)
    assert {event.do for event in scenario.events} == set(event_names())
    simulator = Simulator(scenario)
    simulator.advance(60)
    told = "\n".join(line.message for line in simulator.timeline())
    assert all(words in told for words in ("Hello", "1.10:007", "OFFSET_OUT_OF_RANGE", "refused_apis (Fetch)"))
    assert (list(simulator.topics), list(simulator.simulated_groups)) == (["t"], ["g"])
    assert (simulator.partition("t").log.start, simulator.partition("t").log.end) == (3, 130)
    assert simulator.faults.model_dump() == specs.Faults().model_dump()


def test_the_format_page_names_every_field_and_event_and_its_example_runs(load):
    page = FORMAT_PAGE.read_text()
    models = [model for _, model in inspect.getmembers(specs) if hasattr(model, "model_fields")]
    models += [Scenario, *get_args(get_args(events.Event)[0])]
    names = {field for model in models for field in model.model_fields} | set(event_names())
    assert [name for name in sorted(names) if f"`{name}`" not in page] == []
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    jsonschema.validate(parse_yaml(example, "example").data, json.loads(SCHEMA.read_text()))
    simulator = Simulator(load(example))
    simulator.advance(simulator.scenario.duration)
    assert simulator.true_losses()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topics:\n  t:\n    partitons: 2", ":4: topics.t.partitons: unknown key; did you mean partitions?"),
        ("history: 60", ":2: history: '60' is not a duration"),
        ("topics:\n t:\n  config:\n   segment.ms: 5\n   retention.ms: 7d", ":6: topics.t.config.retention.ms: must be"),
        ("topics: {t: {config: {log.retention.hours: 1}}}", "is not a topic setting; did you mean retention.ms?"),
        ("broker_config: {segment.ms: 1}", ":2: broker_config.segment.ms: is a topic setting; on a broker it is log."),
        ("broker_config: {log.retention.check.interval.ms: 0}", "must be a whole number, 1 or more"),
        ("topics: {t: {replicas: 3}}", ":2: topics.t.replicas: needs `brokers` to be 3 or more"),
        ("topics: {t: {producer: {keys: many}}}", "write a number of keys, unique or none"),
        ("groups:\n  g:\n    topics:\n      - typo", ":5: groups.g.topics[0]: there is no such topic"),
        ("groups: {g: {speed: fast}}", "write unlimited, a multiple"),
        ("events:\n  - do: wrte", ":3: events[0]: `do` must be one of nothing, create_topic,"),
        ("events:\n  - at: 1m", ":3: events[0]: `do` is required"),
        ("events:\n  - do: stop_broker", ":3: events[0].broker: is required"),
        ("events:\n  - {do: clear_faults, broker: 1}", "unknown key; the keys here are at, do, note"),
        ("events:\n  - {do: stop_broker, broker: 2}", "the brokers are numbered 1 to 1"),
        ("events:\n  - {do: nothing, at: -1m}", "make `history` longer"),
        ("events:\n  - {do: change_group, group: g}", "there is no such group at that time"),
        (
            "topics: {t: {}}\nevents:\n  - {at: 2m, do: fill, topic: t, count: 1}\n  - {do: delete_topic, topic: t}",
            ":4: events[0].topic: there is no such topic at that time",
        ),
        (
            "duration: 30d\ntopics: {t: {config: {segment.ms: 1}, producer: {rate: 999}}}",
            ":3: topics.t: makes more than",
        ),
    ],
)
def test_a_broken_scenario_names_file_line_and_fix(load, text, message):
    with pytest.raises(UserError, match=f"^mine.yaml.*{re.escape(message)}"):
        load("version: 1\n" + text)


@pytest.mark.parametrize(("text", "message"), [("", "must begin with `version: 1`"), ("version: 2\nnew: 1", "upgrade")])
def test_the_format_has_a_version(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_a_quoted_version_and_empty_keys_are_taken(load):
    assert load('version: "1"\ndescription:\nevents:').name == "mine"


def test_a_mistyped_name_gets_the_nearest_built_in_one():
    with pytest.raises(UserError, match="did you mean slow-consumer"):
        load_scenario("slow-consumers")
