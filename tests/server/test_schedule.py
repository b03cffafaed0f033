import resource
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack

import psutil

from kafka_headroom.server.schedule import repeating
from lab.product import Server
from lab.waiting import eventually
from tests.server.test_exporter import Served

# SIGUSR1 sets the wall clock back an hour, however Python reads it.
STEPPING = """
import datetime, signal, time
real, steps = time.time, []
time.time = lambda: real() - 3600 * len(steps)
class Stepped(datetime.datetime):
    now = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
datetime.datetime = Stepped
signal.signal(signal.SIGUSR1, lambda *_: steps.append(1))
from kafka_headroom.cli.main import main
main()
"""


def test_polls_go_on_when_the_clock_steps_back(kafka):
    arguments = ("serve", "-b", kafka.bootstrap, "--topics", "none", "--interval", "200ms")
    with Server(*arguments, command=[sys.executable, "-c", STEPPING]) as server:
        before = server.wait_for_polls(2).metrics().value("last_success_timestamp_seconds")
        server.process.send_signal(signal.SIGUSR1)
        metrics = server.wait_for_polls(3).metrics()
        assert (metrics.value("up"), metrics.value("last_success_timestamp_seconds") < before - 3000) == (1, True)
        assert 'clock has jumped" seconds=-3600' in server.log


def test_a_step_is_told_once_and_before_the_next_run(monkeypatch):
    events, real = [], time.time

    def job():
        events.append("run")
        monkeypatch.setattr(time, "time", lambda: real() - 3600)

    with repeating(job, 0.01, lambda: None, lambda seconds: events.append(round(seconds, -1))):
        eventually(lambda: len(events) >= 4)
    assert events[:4] == ["run", -3600, "run", "run"]


def test_healthz_fails_while_a_poll_hangs_and_once_the_loop_has_died():
    served, released = Served(), threading.Event()

    def job():
        released.wait()
        raise MemoryError

    with repeating(job, 30, released.set) as loop:
        served.exporter.why_stopped = lambda: loop.why_stopped(3600)
        assert served.get("/healthz").status == 200
        assert "a poll has been running for" in loop.why_stopped(0)
        released.set()
        loop.thread.join()
        response = served.get("/healthz")
        assert (response.status, response.body) == (503, b"polling has stopped\n")


def test_a_wait_between_polls_is_no_hang():
    with repeating(lambda: None, 3600, lambda: None) as loop:
        eventually(lambda: loop.why_stopped(0) is None)


def test_idle_clients_leave_descriptors_for_the_state():
    limited = f"import resource; resource.setrlimit({resource.RLIMIT_NOFILE}, (48, 48))\n{STEPPING}"
    arguments = ("serve", "--scenario", "stopped-consumer", "--interval", "100ms")
    with Server(*arguments, command=[sys.executable, "-c", limited]) as server, ExitStack() as clients:
        host, port = server.wait_until_ready().address.split(":")
        for _ in range(150):
            clients.enter_context(socket.create_connection((host, int(port))))
        assert server.wait_for_polls(2).metrics().value("state_saved") == 1
        assert psutil.Process(server.process.pid).num_fds() < 30
        assert "level=error" not in server.log
