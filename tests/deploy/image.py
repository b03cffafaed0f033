"""Follows a Dockerfile in a folder, since no container engine is at hand. The base image and apt are stand-ins."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pip

from lab.home import ROOT

# Where the Dockerfile and the chart put things. Paths under these move into the folder.
_MOVED = re.compile(r"(?<![\w/])/(?=(opt|src|var/lib|etc/kafka-headroom)\b)")
IS_ROOT = os.geteuid() == 0


class Image:
    def __init__(self, folder):
        self.root, self._folder = folder / "root", folder
        self._tools = _tools(folder / "tools")
        self._stage = None
        self.environment, self.config = {}, {}
        text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
        for line in text.splitlines():
            if line.strip() and not line.startswith("#"):
                instruction, rest = line.split(maxsplit=1)
                self._follow(instruction, rest)

    def moved(self, text):
        return _MOVED.sub(f"{self.root}/", text)

    def user(self, user, group):
        """Popen's options for running as them. Someone who is not root stays who they are."""
        return {"user": int(user), "group": int(group), "extra_groups": []} if IS_ROOT else {}

    def _follow(self, instruction, rest):
        if instruction == "FROM":
            self._begin(rest.partition(" AS ")[2])
        elif instruction in ("ARG", "ENV"):
            for name, _, value in (word.partition("=") for word in shlex.split(self.moved(rest))):
                self.environment[name] = value.replace("$PATH", self.environment["PATH"])
        elif instruction == "WORKDIR":
            self._workdir = Path(self.moved(rest))
            self._workdir.mkdir(parents=True)
        elif instruction == "COPY":
            self._copy(*rest.split())
        elif instruction == "RUN":
            command = self.moved(rest if IS_ROOT else re.sub(r" -[og] \d+", "", rest))
            path = f"{self._tools}{os.pathsep}{self.environment['PATH']}"
            environment = os.environ | self.environment | {"PATH": path, "PYTHONPATH": str(self._tools)}
            subprocess.run(command, shell=True, check=True, cwd=self._workdir, env=environment, umask=0o022)
        else:
            assert instruction in ("USER", "VOLUME", "EXPOSE", "ENTRYPOINT", "CMD"), instruction
            self.config[instruction] = json.loads(rest) if rest.startswith("[") else rest

    def _begin(self, stage):
        if self._stage:
            self.root.rename(self._folder / self._stage)
        self.root.mkdir()
        self._stage, self._workdir, self.environment = stage, self.root, {"PATH": os.defpath}

    def _copy(self, *words):
        *sources, target = words
        context = ROOT
        if sources[0].startswith("--from="):
            context = self._folder / sources.pop(0).removeprefix("--from=")
        else:
            assert {f"!{source}" for source in sources} <= set((ROOT / ".dockerignore").read_text().split())
        target = self._workdir / self.moved(target)
        for source in (context / source.lstrip("/") for source in sources):
            if source.is_dir():
                shutil.copytree(source, target, symlinks=True)
            else:
                shutil.copy(source, target)


def _tools(folder):
    """A `python` with pip, as in the base image, and an idle `apt-get`: this machine has the packages."""
    folder.mkdir()
    (folder / "apt-get").symlink_to(shutil.which("true"))
    (folder / "python").write_text(f'#!/bin/sh\nexec {shlex.quote(str(_python()))} "$@"\n')
    (folder / "python").chmod(0o755)
    (folder / "pip").symlink_to(Path(pip.__file__).parent)
    return folder


def _python():
    """One that the image's user can run: root's own is often inside root's home."""
    for python in (Path(sys.executable).resolve(), *Path("/usr/bin").glob("python3.1[1-9]")):
        if not IS_ROOT or all(parent.stat().st_mode & stat.S_IXOTH for parent in python.parents):
            return python
    raise AssertionError("This test needs a Python 3.11 or later that users other than root can run.")
