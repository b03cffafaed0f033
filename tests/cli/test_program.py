"""What holds for every command: how it starts, and how it ends."""

import os
import re
import signal
import socket
import subprocess
import sys

import pytest

from kafka_headroom import __version__
from kafka_headroom.cli import main
from lab.product import COMMAND, Server, environment, run
from lab.traffic import unique

TOPIC = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: {name: orders}\nspec: {partitions: 1}\n"


def test_version():
    assert run("--version").out == f"kafka-headroom {__version__}\n"


def test_no_summary_of_a_command_is_cut_at_80_columns():
    summaries = run("--help", env={"COLUMNS": 80}).out.partition("Commands:\n")[2].splitlines()
    assert summaries
    assert [line for line in summaries if line.endswith("...") or not line.endswith(".")] == []


@pytest.mark.parametrize("usage", ["audit [OPTIONS] [PATH]...", "demo [OPTIONS] [SCENARIO]", "plan [OPTIONS] TOPIC"])
def test_help_names_arguments_as_the_manual_does(usage):
    text = run(usage.split()[0], "--help").out
    assert text.startswith(f"Usage: kafka-headroom {usage}\n")
    assert not re.search("<(str|list)", text)


@pytest.mark.parametrize("arguments", [["--help"], ["audit", "-"]], ids=" ".join)
def test_help_and_an_audit_of_files_load_neither_numpy_nor_a_kafka_client(arguments):
    result = run(*arguments, stdin=TOPIC, env={"PYTHONPROFILEIMPORTTIME": 1})
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.err.splitlines()}
    assert result.code == 0
    assert loaded & {"typer", "numpy", "kafka", "confluent_kafka"} == {"typer"}


@pytest.mark.parametrize(("typed", "offered"), [("st", "status"), ("status --fa", "--fail-on")])
def test_the_shell_completes_commands_and_flags(typed, offered):
    words = {"COMP_WORDS": f"kafka-headroom {typed}", "COMP_CWORD": len(typed.split())}
    assert run(env={"_KAFKA_HEADROOM_COMPLETE": "complete_bash", **words}).out.split() == [offered]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("status", "no cluster given"),
        ("serve", "no cluster given"),
        ("status -b {closed} --timeout 2s", "{closed}"),
        ("status --url {closed}", "cannot be reached"),
        ("serve --scenario shop --interval 5", "--interval: '5' is not a duration"),
        ("serve --scenario shop --config settings.yaml", "settings.yaml:2: intervall: unknown key"),
        ("serve -b {closed} --listen 127.0.0.1:{busy}", "already in use"),
        ("demo broken.yaml", "broken.yaml:3: "),
        ("status --scenario nonesuch", "nonesuch"),
        ("losses", "there is no ledger"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(tmp_path, closed_port, arguments, message):
    (tmp_path / "settings.yaml").write_text("timeout: 5s\nintervall: 5s\n")
    (tmp_path / "broken.yaml").write_text("version: 1\ntopics:\n  orders: {partitions: many}\n")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ports = {"busy": busy.getsockname()[1], "closed": closed_port}
        result = run(*arguments.format(**ports).split(), cwd=tmp_path, env={"XDG_STATE_HOME": tmp_path})
    assert (result.code, result.out) == (2, "")
    (line,) = result.err.splitlines()
    assert line.startswith("error: ")
    assert message.format(**ports) in line


def test_an_unforeseen_error_is_one_line_that_quotes_nothing(monkeypatch, capsys):
    monkeypatch.setattr(main, "build_app", lambda _: {}["hunter2"])
    monkeypatch.setattr(os, "environ", dict(os.environ))
    with pytest.raises(SystemExit, match="2"):
        main.main()
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: unexpected KeyError at cli/main.py:")
    assert "hunter2" not in line


@pytest.mark.parametrize("form", ["table", "json"])
def test_a_closed_pipe_is_quiet_and_not_mistaken_for_findings(form):
    command = [*COMMAND, "status", "--scenario", "stopped-consumer", "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_a_waiting_command_quietly():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        command = [*COMMAND, "status", "-b", f"127.0.0.1:{silent.getsockname()[1]}", "--timeout", "5m"]
        # A shell's background jobs inherit an ignored SIGINT, and the tests may be one.
        started = {"env": environment(), "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
        with subprocess.Popen(command, stderr=subprocess.PIPE, **started) as process, silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1].strip(), process.returncode) == (b"", 130)


def test_sigterm_ends_serve_while_a_broker_keeps_it_waiting():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        with (
            Server("serve", "-b", f"127.0.0.1:{silent.getsockname()[1]}", "--timeout", "5m") as server,
            silent.accept()[0],
        ):
            assert [server.request(path)[0] for path in ("/healthz", "/readyz", "/metrics")] == [200, 503, 200]
            assert "not ready" in run("status", "--url", server.url).err
            assert server.stop(seconds=5) == 0
            assert "level=error" not in server.log


def test_sigterm_ends_the_process_even_if_a_poll_cannot_be_interrupted():
    script = """
import threading
from kafka_headroom.cli import lifetime
from kafka_headroom.server.schedule import repeating

def poll():
    print("polling", flush=True)
    threading.Event().wait()

lifetime.GRACE_SECONDS = 0.2
with lifetime.until_signalled(), repeating(poll, 30, interrupt=lambda: None):
    lifetime.wait_for_signal()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            process.terminate()
            assert process.wait(5) == 0
        finally:
            process.kill()


def test_a_poll_loads_no_client_or_file_reader_that_it_does_not_use(kafka, traffic):
    topic = traffic.create(unique("light"))
    traffic.produce(topic, [None] * 3)
    traffic.commit(f"g@{topic}", topic, 1)
    with Server("serve", "-b", kafka.bootstrap, "--topics", topic, env={"PYTHONPROFILEIMPORTTIME": 1}) as server:
        assert server.wait_until_ready().metrics().value("lag_offsets", topic=topic) == 2
        loaded = {line.rpartition("|")[2].strip() for line in server.log.splitlines()}
    assert loaded & {"numpy", "confluent_kafka", "urllib3", "tree_sitter"} == {"numpy"}


def test_a_commands_default_gives_way_to_a_variable_and_that_to_a_flag():
    json = {"KAFKA_HEADROOM_FORMAT": "json"}
    runs = run("simulate"), run("simulate", "--format", "", env=json), run("simulate", "--format", "table", env=json)
    assert [(each.code, each.out.startswith("{")) for each in runs] == [(0, False), (0, True), (0, False)]
