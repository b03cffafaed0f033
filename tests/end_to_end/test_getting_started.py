"""docs/getting-started.md, typed into one shell in a copy of the checkout."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress

from lab.home import ROOT
from lab.kafka import Kafka, free_port
from lab.product import environment
from lab.programs import program
from lab.prometheus import Webhook
from lab.terminal import Terminal


def test_from_nothing_to_a_page_for_the_right_team(tmp_path):
    """Only the addresses and the waits differ from what the page says."""
    checkout, programs = tmp_path / "checkout", tmp_path / "programs"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    rules, routing = checkout / "rules/kafka-headroom.yml", checkout / "deploy/alertmanager.yml"
    rules.write_text(changed(rules.read_text(), {" for: 2m": " for: 2s"}))
    script = "".join(re.findall(r"```bash\n(.*?)```", (ROOT / "docs/getting-started.md").read_text(), re.DOTALL))
    ports = {f":{port}": f":{free_port()}" for port in (9797, 9090, 9093)}
    script = changed(script, {"interval: 15s": "interval: 1s", "retention.ms=60000": "retention.ms=20000", **ports})

    with Kafka() as kafka, Webhook() as hook:
        programs.mkdir()
        Terminal(kafka, programs)
        (programs / "kafka-headroom").unlink()  # the page installs it
        for name in ("prometheus", "alertmanager"):
            (programs / name).symlink_to(program(name))
        at_once = {"\nroute:\n": "\nroute:\n  group_wait: 0s\n", "http://127.0.0.1:5001/": hook.url}
        routing.write_text(changed(routing.read_text(), at_once))
        variables = {"PATH": f"{programs}:{os.environ['PATH']}", "KAFKA_HEADROOM_INTERVAL": "2s"}
        output = typed(changed(script, {"localhost:9092": kafka.bootstrap}), checkout, variables)

    (page, *_) = hook.alerts("KafkaLagNearRetention", severity="critical", consumergroup="drill")
    assert (page["receiver"], page["labels"]["kafka_cluster"]) == ("payments-pager", "main")
    assert "Contact: #payments-oncall" in output
    assert re.search(r"1\. Buy time.*2\. Start the consumers", output, re.DOTALL), output
    assert hook.alerts("KafkaRecordsLost") == []
    assert "was successful" in output  # of deleting the group
    assert not (checkout / "trial").exists()


def changed(text, replacements):
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, new)
    return text


def typed(script, folder, variables):
    """What it printed. Fails the test at the first command that does."""
    with (folder / "output").open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-e", "-c", script],
            cwd=folder,
            env=environment(variables),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        with suppress(subprocess.TimeoutExpired):
            shell.wait(270)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
    printed = (folder / "output").read_text()
    assert shell.wait() == 0, printed
    return printed
