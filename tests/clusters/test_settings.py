"""What each entry of `clusters` ends up with."""

from pathlib import Path

import pytest

from kafka_headroom.config.load import load_settings
from kafka_headroom.errors import UserError

FLAGS = ("bootstrap", "scenario", "client_config", "topics", "interval", "state_dir", "cluster", "url")
TWO = "clusters: {prod: {bootstrap: 'a:1', client_config: prod.properties, interval: 5s}, edge: {bootstrap: 'b:1'}}"


@pytest.fixture
def load(tmp_path):
    def loaded(text, **flags):
        (file := tmp_path / "settings.yaml").write_text(text)
        return load_settings(dict.fromkeys(FLAGS) | flags | {"config": str(file)}, {}, {})

    return loaded


def test_a_flag_beats_an_entry_which_beats_the_top_level(load):
    def intervals(**flags):
        return [each.interval for each in load(f"interval: 9s\n{TWO}", **flags).each_cluster().values()]

    assert (intervals(), intervals(interval="1s")) == ([5, 9], [1, 1])


def test_an_entry_takes_a_scenario_readers_and_the_audits_keys_and_can_set_a_default_aside(load):
    one, other = (
        load("""
        bootstrap: 'a:1'
        topics: orders
        clusters:
          one:
          other:
            scenario: shop
            topics:
            interval:
            readers: [{name: druid, topics: clicks}]
            checks: {single-replica: 'off'}
        """)
        .each_cluster()
        .values()
    )
    assert (one.bootstrap, one.scenario, one.topics.pattern, one.readers, one.checks) == (
        ("a:1",),
        None,
        "orders",
        (),
        {},
    )
    assert (other.bootstrap, other.scenario, other.topics, other.interval) == (None, "shop", None, 30)
    assert ([each.name for each in other.readers], list(other.checks)) == (["druid"], ["single-replica"])


@pytest.mark.parametrize(
    ("own", "login"),
    [
        ("", (Path("shared.properties"), {"sasl.password": "shared"})),
        (", client_config: own.properties", (Path("own.properties"), {})),
        (", kafka: {client.id: own}", (None, {"client.id": "own"})),
        (", kafka: {}", (None, {})),
        (", kafka: null", (None, {})),
        (", client_config: null", (None, {})),
    ],
)
def test_a_login_is_inherited_whole_or_not_at_all(load, own, login):
    shared = "client_config: shared.properties\nkafka: {sasl.password: shared}\n"
    settings = load(f"{shared}clusters: {{edge: {{bootstrap: 'b:1'{own}}}}}", cluster="edge")
    assert (settings.client_config, settings.kafka) == login


def test_a_flag_gives_its_login_only_to_the_cluster_that_is_named(load):
    assert load(TWO, cluster="prod", client_config="mine").client_config == Path("mine")
    with pytest.raises(UserError, match="would send one login to every cluster"):
        load(TWO, client_config="mine")


@pytest.mark.parametrize("variable", ["KAFKA_HEADROOM_CLIENT_CONFIG", "KAFKA_HEADROOM_BOOTSTRAP"])
@pytest.mark.parametrize("cluster", [None, "prod"])
def test_a_variable_gives_no_login_and_no_address(load, monkeypatch, variable, cluster):
    monkeypatch.setenv(variable, "c:1")
    with pytest.raises(UserError, match=f"{variable} cannot be used with `clusters`"):
        load(TWO, cluster=cluster)


def test_an_address_in_a_flag_gets_an_entrys_login_only_if_that_is_named(load):
    alone, named = load(TWO, bootstrap="c:1"), load(TWO, bootstrap="c:1", cluster="prod")
    assert (alone.bootstrap, alone.client_config, alone.entry_name) == (("c:1",), None, None)
    assert (named.bootstrap, named.client_config, named.entry_name) == (("c:1",), Path("prod.properties"), "prod")


def test_with_a_url_the_exporter_knows_the_clusters(load):
    for name in ("prod", "elsewhere"):
        settings = load(TWO, url="http://127.0.0.1:9797", cluster=name)
        assert (settings.cluster, settings.bootstrap) == (name, None)


def test_each_has_a_directory_inside_the_state_directory_unless_it_names_its_own(load):
    text = "bootstrap: 'a:1'\nclusters: {prod: {}, '..': {}, 'a/b c': {}, own: {state_dir: /own}}"
    found = [str(each.own_state_dir()) for each in load(text, state_dir="/state").each_cluster().values()]
    assert found == ["/state/clusters/prod", "/state/clusters/%2E.", "/state/clusters/a%2Fb%20c", "/own"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("clusters: {}", "settings.yaml:1: clusters: names no cluster"),
        ("clusters: [prod]", "clusters: should hold keys and values"),
        ("clusters:\n  prod: kafka:9092", "settings.yaml:2: clusters.prod: should hold keys and values"),
        ("clusters:\n  prod:", "settings.yaml:2: clusters.prod: needs bootstrap or scenario"),
        ("clusters: {'': {scenario: shop}}", "a cluster's name must be printable"),
        ("clusters: {prod: {bootstrap: 'a:1', scenario: shop}}", "has both bootstrap and scenario"),
        ("clusters: {prod: {bootstap: 'a:1'}}", "clusters.prod.bootstap: unknown key; did you mean bootstrap?"),
        ("clusters: {prod: {scenario: shop, listen: ':1'}}", "clusters.prod.listen: unknown key"),
        ("scenario: shop\nclusters: {a: {state_dir: s}, b: {state_dir: s}}", "b.state_dir: is also that of a"),
        (f"bootstrap: 'a:1'\nkafka: {{sasl.password: x}}\n{TWO}", "clusters.edge: would get the login of the top"),
        (f"cluster: dev\n{TWO}", "there is no cluster 'dev'; the settings file has prod, edge"),
    ],
)
def test_a_mistake_is_named(load, text, problem):
    with pytest.raises(UserError) as error:
        load(text)
    assert problem in str(error.value)
