"""A shell with Kafka's own tools and the product on its PATH, so that a printed command runs as it was printed."""

import os
import shlex
import subprocess

from lab.product import COMMAND, environment
from lab.versions import TOOLS, main_class


class Terminal:
    def __init__(self, kafka, folder):
        self.folder = folder
        programs = {"kafka-headroom": COMMAND} | {tool: kafka.java(main_class(tool, kafka.version)) for tool in TOOLS}
        for name, command in programs.items():
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            (folder / name).chmod(0o755)

    def type(self, line, **variables):
        """Its output, with that of standard error after it. Fails the test unless it exits 0."""
        env = environment({"PATH": f"{self.folder}:{os.environ['PATH']}", **variables})
        done = subprocess.run(
            ["bash", "-c", line], cwd=self.folder, env=env, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr
