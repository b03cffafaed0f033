"""Starts the product by forking a process that has imported it, since the imports cost more than most commands."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path

import kafka_headroom
from kafka_headroom.cli.main import main
from lab.home import ROOT

_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")
_CONTEXT = multiprocessing.get_context("forkserver")
_STARTED_WITH = dict(os.environ)


def start_server():
    """From the root, since multiprocessing silently passes over a module that it cannot find."""
    _CONTEXT.set_forkserver_preload(["lab.preloaded", "pytest"])  # tests that fork by themselves share this server
    with contextlib.chdir(ROOT):
        forkserver.ensure_running()


def can_fork(env):
    """Not with a variable that only a starting interpreter reads."""
    changed = env.items() ^ _STARTED_WITH.items()
    return not any(name.startswith(_READ_AT_START) for name, _ in changed)


class Forked:
    """As much of `subprocess.Popen` as the tests use. Its standard streams are files."""

    def __init__(self, arguments, env, cwd, stdin, stdout, stderr):
        self.args = arguments
        streams = stdin, stdout, stderr
        self._process = _CONTEXT.Process(target=_become, args=(arguments, env, cwd or Path.cwd(), streams), daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def run(arguments, env, cwd, stdin, timeout):
    """The exit code, the output and the errors."""
    with tempfile.TemporaryDirectory() as folder:
        given, out, err = (Path(folder, name) for name in ("in", "out", "err"))
        given.write_text(stdin, "utf-8")
        process = Forked(arguments, env, cwd, given, out, err)
        try:
            return process.wait(timeout), out.read_text("utf-8"), err.read_text("utf-8")
        finally:
            process.send_signal(signal.SIGKILL)


def _become(arguments, env, cwd, streams):
    assert "lab.preloaded" in sys.modules, "the server did not import the product"
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")  # multiprocessing has closed it
    sys.argv = [kafka_headroom.__name__, *arguments]
    main()
