import subprocess
import sys

from lab.home import ROOT


def test_a_program_that_cannot_be_installed_is_named_with_the_way_to_get_it(tmp_path):
    for name, version in {"java": 'openjdk version "11.0.2"', "prometheus": "prometheus, version 3.5.0"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (tmp_path / name).chmod(0o755)
    environment = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    command = [sys.executable, "-m", "lab.programs"]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 1
    assert "need java 17 or later" in done.stderr
    assert "brew install helm" in done.stderr
    assert "need prometheus" not in done.stderr
