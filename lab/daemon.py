"""A server process on loopback, with a folder of its own, for the length of a `with` block."""

import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import yaml

from lab.kafka import free_port
from lab.programs import program
from lab.waiting import eventually


class Daemon:
    ready_path = "/-/ready"

    def __init__(self, name, executable=None):
        self.executable = executable or program(name)
        self.dir = Path(tempfile.mkdtemp(prefix=f"{name}-"))
        self.address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{self.address}"
        self.arguments = []
        self.options = {}  # of Popen

    def write(self, name, document):
        (self.dir / name).write_text(yaml.safe_dump(document))
        return self.dir / name

    def get(self, path):
        with urllib.request.urlopen(self.url + path, timeout=10) as reply:
            return reply.read().decode()

    def ready(self):
        return self.get(self.ready_path) is not None

    def log(self):
        return (self.dir / "log").read_text()

    def __enter__(self):
        with (self.dir / "log").open("w") as log:
            self.process = subprocess.Popen([self.executable, *self.arguments], stdout=log, stderr=log, **self.options)
        try:
            eventually(lambda: self.process.poll() is not None or self.ready(), seconds=120)
            assert self.process.poll() is None
        except AssertionError as error:
            message = f"{self.executable} did not start:\n{self.log()[-3000:]}"
            self.__exit__()
            raise AssertionError(message) from error
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.dir, ignore_errors=True)
