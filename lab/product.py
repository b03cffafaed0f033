"""The product as its users run it: a process.

run("status", "--scenario", "shop", "--format", "json").json

with Server("serve", "-b", kafka.bootstrap, "--interval", "1s") as server:
    server.wait_for_polls(2)
    server.metrics().value("seconds", consumergroup="billing", cause="time")
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from lab import forking
from lab.waiting import eventually

COMMAND = (sys.executable, "-m", "kafka_headroom")
PREFIX = "kafka_headroom_"
FORKING = False  # the tests turn it on where the start of the process is not the point


def environment(extra=None):
    """Without the settings of whoever runs the tests."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("KAFKA_HEADROOM_")}
    return inherited | {key: str(value) for key, value in (extra or {}).items()}


@dataclass(frozen=True)
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


def run(*arguments, env=None, stdin="", cwd=None, timeout=120):
    arguments, env = list(map(str, arguments)), environment(env)
    if FORKING and forking.can_fork(env):
        result = Result(*forking.run(arguments, env, cwd, stdin, timeout))
    else:
        command = [*COMMAND, *arguments]
        done = subprocess.run(
            command, input=stdin, env=env, cwd=cwd, timeout=timeout, capture_output=True, encoding="utf-8"
        )
        result = Result(done.returncode, done.stdout, done.stderr)
    assert "Traceback" not in result.err, result.err
    return result


class Metrics:
    """One scrape. Names may be given without `kafka_headroom_`."""

    def __init__(self, text):
        self.text = text
        self.samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]

    def select(self, name, **labels):
        named = (sample for sample in self.samples if sample.name in (name, PREFIX + name))
        return [sample for sample in named if labels.items() <= sample.labels.items()]

    def value(self, name, **labels):
        """Of the one series that has these labels; None if there is none."""
        found = self.select(name, **labels)
        assert len(found) <= 1, found
        return found[0].value if found else None


class Server:
    """`serve` or `demo` on a free port, with a state directory of its own, unless the arguments say otherwise."""

    def __init__(self, *arguments, env=None, command=COMMAND):
        self._command = command
        self._folder = tempfile.TemporaryDirectory(prefix="kafka-headroom-")
        self.folder = Path(self._folder.name)
        self.arguments = list(map(str, arguments))
        if "--listen" not in self.arguments:
            self.arguments += ["--listen", "127.0.0.1:0"]
        self.env = environment({"XDG_STATE_HOME": self.folder / "state", **(env or {})})
        self.process = self.url = None

    def start(self):
        """Also after `stop`, on the same state."""
        with (self.folder / "log").open("wb") as log:
            if FORKING and self._command == COMMAND and forking.can_fork(self.env):
                self.process = forking.Forked(self.arguments, self.env, None, os.devnull, log.name, log.name)
            else:
                self.process = subprocess.Popen([*self._command, *self.arguments], env=self.env, stdout=log, stderr=log)
        eventually(lambda: self._announced() or self.process.poll() is not None)
        self.url = self._announced()
        assert self.url, self.log
        return self

    def _announced(self):
        match = re.search(r"[Ss]erving\b.*?(https?://[^\s\"/]+)[\s\"/]", self.log)
        return match and match[1]

    def stop(self, how=signal.SIGTERM, seconds=30):
        """The exit code."""
        self.process.send_signal(how)
        return self.process.wait(seconds)

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    @property
    def address(self):
        return self.url.partition("://")[2]

    def request(self, path, method="GET", body=None, headers=None):
        """The status, the headers and the body, of an error too."""
        request = urllib.request.Request(self.url + path, body, headers or {}, method=method)
        try:
            reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.headers, reply.read()

    def get(self, path):
        status, _, body = self.request(path)
        assert status == 200, (status, body)
        return body.decode()

    def json(self, path):
        return json.loads(self.get(path))

    def metrics(self):
        return Metrics(self.get("/metrics"))

    def polls(self):
        """Of the cluster that has had the fewest."""
        counts = re.findall(rf"^{PREFIX}polls_total(?:{{.*}})? (\S+)$", self.get("/metrics"), re.MULTILINE)
        return min(int(float(count)) for count in counts)

    def wait_for_polls(self, count=1, seconds=90):
        """Until `count` more have finished. Ask for 2 to be sure of one that began after this call."""
        target = self.polls() + count
        eventually(lambda: self.polls() >= target, seconds)
        return self

    def wait_until_ready(self):
        eventually(lambda: self.get("/readyz"), 90)
        return self

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if self.process:
            self.stop(signal.SIGKILL)
        self._folder.cleanup()
