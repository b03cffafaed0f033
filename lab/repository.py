"""A Git repository to audit, and the audit run on it in this process."""

import gc
import io
import os
import shlex
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from kafka_headroom.cli.main import build_app
from kafka_headroom.errors import UserError
from lab.product import Result
from lab.programs import program


def path_with_renderers():
    return os.pathsep.join([*(str(program(name).parent) for name in ("helm", "kustomize")), os.environ["PATH"]])


class Repository:
    def __init__(self, path):
        self.path = Path(path)

    def git(self, *arguments):
        who = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *who, *map(str, arguments)], cwd=self.path, check=True, capture_output=True)
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """None deletes a file, and a pair of texts replaces the first with the second in it."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                if not any(path.parent.iterdir()):
                    os.removedirs(path.parent)
                continue
            if isinstance(content, tuple):
                assert content[0] in path.read_text(), (name, content)
                content = path.read_text().replace(*content)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        return self

    def commit(self, files):
        if not (self.path / ".git").exists():
            self.path.mkdir(exist_ok=True)
            self.git("init", "--quiet", "--initial-branch=main", "--template=")
        self.write(files).git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=Change")
        return self

    def audit(self, arguments, cwd="."):
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.path / cwd), redirect_stdout(out), redirect_stderr(err):
            try:
                code = build_app(["audit"])(["audit", *shlex.split(arguments)], standalone_mode=False) or 0
            except UserError as error:
                code = 2
                print("error:", error, file=err)
            finally:
                gc.enable()
        return Result(code, out.getvalue(), err.getvalue())
