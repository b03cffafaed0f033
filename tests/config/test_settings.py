import re
from pathlib import Path

import pytest
import typer

from kafka_headroom.cli.main import build_app
from kafka_headroom.config.load import FILE_ONLY, load_settings
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from lab.home import ROOT

OPTIONS = {
    name: {option.name: option for option in command.params if option.param_type_name == "option"}
    for name, command in typer.main.get_command(build_app()).commands.items()
}
FLAGS = {key for options in OPTIONS.values() for key in options} - {"assignments"}  # --set is no setting
STATUS, AUDIT = OPTIONS["status"], OPTIONS["audit"]
SECRET = "hunter2"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """For a command that has every flag, unless `only` names its flags."""
    monkeypatch.chdir(tmp_path)

    def load(file=None, env=None, command=STATUS, only=FLAGS, **flags):
        if file is not None:
            Path("s.yaml").write_bytes(file if isinstance(file, bytes) else file.encode())
            flags["config"] = "s.yaml"
        with monkeypatch.context() as patch:
            for key, value in (env or {}).items():
                patch.setenv(f"KAFKA_HEADROOM_{key.upper()}", value)
            choices = {key: command[key].metavar.split("|") for key in ("format", "fail_on")}
            defaults = {key: command[key].default for key in choices}
            return load_settings(dict.fromkeys([*only, *choices]) | flags, choices, defaults)

    return load


def refusal(load, *arguments, **flags):
    with pytest.raises(UserError) as raised:
        load(*arguments, **flags)
    return str(raised.value)


def test_every_setting_has_a_flag_or_is_only_for_the_file_and_is_documented():
    assert Settings.model_fields.keys() == FLAGS | FILE_ONLY
    flags, settings = ((ROOT / "docs" / name).read_text() for name in ("commands.md", "running.md"))
    assert [key for key in FLAGS if f"`--{key.replace('_', '-')}" not in flags] == []
    assert [key for key in FILE_ONLY if f"`{key}`" not in settings] == []


def test_defaults(load, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/state")
    settings = load()
    assert (settings.bootstrap, settings.listen, settings.max_pairs) == (None, "127.0.0.1:9797", 20_000)
    assert (settings.timeout, settings.interval, settings.state_dir) == (20, 30, Path("/state/kafka-headroom"))
    monkeypatch.setenv("XDG_STATE_HOME", "relative")
    assert load().state_dir == Path.home() / ".local/state/kafka-headroom"


@pytest.mark.parametrize(
    ("key", "texts", "values"),
    [
        ("interval", ("90s", "15m", "36h"), (90, 900, 129_600)),
        ("bootstrap", ("a:1, b:2", "[::1]:2", "[c:3, 'SSL://d:4']"), (("a:1", "b:2"), ("[::1]:2",), ("c:3", "d:4"))),
        ("max_pairs", ("1", "2", "3"), (1, 2, 3)),
        ("state_dir", ("/a", "~/b", "c"), (Path("/a"), Path.home() / "b", Path("c"))),
        ("declared", (["a", "b"], "c,d", "[e, f]"), (("a", "b"), ("c,d",), ("e", "f"))),
        ("fail_on", ("never", "warning", "critical"), ("never", "warning", "critical")),
        ("log_level", ("DEBUG", "warn", "error"), ("debug", "warning", "error")),
        ("show_info", (True, "false", "true"), (True, False, True)),
    ],
)
def test_a_flag_beats_the_environment_which_beats_the_file(load, key, texts, values):
    flag, env, file = {key: texts[0]}, {key: texts[1]}, f"{key}: {texts[2]}"
    assert tuple(getattr(each, key) for each in (load(file, env, **flag), load(file, env), load(file))) == values


def test_the_environment_can_name_the_file(load):
    Path("named.yaml").write_text("timeout: 5s")
    assert load(env={"config": "named.yaml"}).timeout == 5


def test_empty_variables_and_those_of_kubernetes_or_other_commands_are_ignored(load):
    env = {"port": "tcp://127.0.0.1:9797", "service_host": "127.0.0.1", "topics": "", "interval": "soon", "kafka": "x"}
    assert dict(load(env=env, only=["topics"])) == dict(load())


def test_one_file_serves_commands_whose_choices_differ(load):
    def chosen(file):
        return [(each.format, each.fail_on) for each in (load(file, command=STATUS), load(file, command=AUDIT))]

    assert chosen("{format: json, fail_on: warning}") == [("json", "warning"), ("json", "warning")]
    assert chosen("{format: sarif, fail_on: critical}") == [("table", "critical"), ("sarif", "error")]
    assert refusal(load, format="sarif") == "--format: 'sarif' is not one of table, json"


def test_the_strongest_layer_chooses_where_to_look(load):
    assert load("bootstrap: a:1", scenario="shop").bootstrap is None
    assert dict(load("{scenario: shop, at: 1h}", {"url": "x"}, bootstrap="a:1")) == dict(load("", bootstrap="a:1"))
    assert load("url: http://x", state_dir="here").url is None
    assert "cannot be used together" in refusal(load, bootstrap="a:1", scenario="shop")
    assert "both set" in refusal(load, "{bootstrap: 'a:1', scenario: shop}")


def test_the_sections_reach_the_watcher(load):
    settings = load(
        """
        groups: [app-.*, '007']
        exclude_groups: .*-test
        kafka: {sasl.password: 0123, enable.ssl.certificate.verification: false}
        owners:
          data: {topics: events.*}
          payments: {groups: [billing, refunds]}
        assume:
          topics: {'events.*': {retention.ms: 604800000}}
          broker: {offsets.retention.minutes: 10080}
        """
    )
    options = settings.watch_options(one_shot=False)
    assert list(filter(options.groups.allows, ["app-1", "007", "x007", "app-test"])) == ["app-1", "007"]
    assert [options.owners.of_pair(group, "events") for group in ("refunds", "refunds2")] == ["payments", "data"]
    ((pattern, values),) = options.assume.topics
    assert (pattern.pattern, values) == ("events.*", {"retention.ms": "604800000"})
    assert options.assume.broker == {"offsets.retention.minutes": "10080"}
    assert settings.kafka == {"sasl.password": "0123", "enable.ssl.certificate.verification": "false"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_read(load, encoding):
    assert load("owners:\r\ninterval: 1m\r\n".encode(encoding)).interval == 60


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("timeout: 5s\nintervall: 5s", "s.yaml:2: intervall: unknown key; did you mean interval?"),
        ("max-pairs: 5", "s.yaml:1: max-pairs: unknown key; did you mean max_pairs?"),
        ("_env_file: x", "s.yaml:1: _env_file: unknown key"),
        ("owners:\n  a:\n    group: x", "s.yaml:3: owners.a.group: unknown key; did you mean groups?"),
        ("owners:\n  a: {}", "s.yaml:2: owners.a: needs groups or topics"),
        ("interval: 30", "s.yaml:1: interval: '30' is not a duration"),
        ("interval: 0s", "s.yaml:1: interval: must be between"),
        ("\ntopics: '('", "s.yaml:2: topics: '(' is not a regular expression"),
        ("topics: []", "s.yaml:1: topics: needs a regular expression"),
        ("assume:\n  topics:\n    '(': {}", "s.yaml:3: assume.topics.(: '(' is not a regular expression"),
        ("assume:\n  topics:\n    a: {retention.ms: 7d}", "s.yaml:3: assume.topics.a: retention.ms"),
        ("assume:\n  topics:\n    a: {retention: 7}", "s.yaml:3: assume.topics.a: retention is not"),
        ("bootstrap: kafka", "s.yaml:1: bootstrap: 'kafka' is not HOST:PORT"),
        ("max_pairs: 0", "s.yaml:1: max_pairs: should be greater"),
        ("max_pairs: true", "s.yaml:1: max_pairs: should be a valid integer"),
        ("fail_on: always", "s.yaml:1: fail_on: should be 'never'"),
        ("config: other.yaml", "s.yaml:1: config: a settings file cannot name another"),
    ],
)
def test_a_mistake_in_the_file_is_placed_whichever_command_reads_it(load, file, message):
    assert refusal(load, file, only=["config"]).startswith(message)


def test_a_mistake_elsewhere_names_its_flag_or_variable(load):
    assert re.match(r"--exclude-topics: .*write \.\*", refusal(load, exclude_topics="*"))
    assert refusal(load, env={"timeout": "fast"}).startswith("KAFKA_HEADROOM_TIMEOUT: 'fast' is not a duration")
    assert refusal(load, env={"format": "xml"}).startswith("KAFKA_HEADROOM_FORMAT: should be 'table'")
    assert refusal(load, env={"config": "~nobody-at-all/s.yaml"}).startswith("KAFKA_HEADROOM_CONFIG: the home")
    assert refusal(load, config="absent.yaml") == "absent.yaml: cannot be read: No such file or directory"


@pytest.mark.parametrize(
    "file",
    [
        f"kafak: {{sasl.password: {SECRET}}}",
        f"sasl.password: {SECRET}",
        f"kafka: sasl.password={SECRET}",
        f"kafka: {{sasl.password: [{SECRET}]}}",
        f"kafka: {{sasl.password={SECRET}}}",
        f'kafka:\n  sasl.password: "{SECRET}',
        f"bootstrap: user:{SECRET}@kafka:9092",
    ],
)
def test_no_error_shows_a_secret(load, file):
    assert SECRET not in refusal(load, file)


def test_printing_the_settings_shows_no_secret(load):
    assert SECRET not in repr(load(f"kafka: {{sasl.password: {SECRET}}}", url=f"http://me:{SECRET}@x"))
