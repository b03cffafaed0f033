"""The programs that tests run: the one on the path if it is new enough, else one installed for the purpose.

`python -m lab.programs` gets them all and prints a PATH that finds them.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lab.home import HOME, exclusive

PROGRAMS_HOME = HOME / "programs"


@dataclass(frozen=True)
class Recipe:
    by_hand: str
    conda: str | None = None
    debian: str | None = None
    debian_name: str | None = None  # of the executable, where Debian renames it
    self_contained: bool = False  # then the Debian package is only unpacked: that needs no root and starts no service
    oldest: tuple[int, ...] = ()
    version_flag: str = "--version"


# keep_firing_for needs 2.42, and conda-forge's Prometheus is older.
_PROMETHEUS = Recipe("brew install prometheus", debian="prometheus", self_contained=True, oldest=(2, 42))
RECIPES = {
    "java": Recipe(
        "install a JDK", conda="openjdk=17", debian="default-jdk-headless", oldest=(17,), version_flag="-version"
    ),
    "mvn": Recipe("brew install maven", conda="maven openjdk=17", debian="maven"),
    "prometheus": _PROMETHEUS,
    "promtool": _PROMETHEUS,
    "alertmanager": Recipe(
        "see https://prometheus.io/download/", debian="prometheus-alertmanager", debian_name="prometheus-alertmanager"
    ),
    "helm": Recipe("brew install helm", conda="kubernetes-helm=3.19"),
    "kustomize": Recipe("brew install kustomize", conda="kustomize"),
    "etcd": Recipe("brew install etcd", conda="etcd", debian="etcd-server", self_contained=True),
    "kube-apiserver": Recipe("see https://kubernetes.io/releases/download/", conda="kubernetes-server=1.34"),
    "krb5kdc": Recipe("brew install krb5", debian="krb5-kdc"),
    "kdb5_util": Recipe("brew install krb5", debian="krb5-kdc"),
    "kadmin.local": Recipe("brew install krb5", debian="krb5-admin-server"),
    "kinit": Recipe("brew install krb5", debian="krb5-user"),
    "krb5-config": Recipe("brew install krb5", debian="libkrb5-dev"),
    "chromium": Recipe("install your system's chromium package", debian="chromium"),
}


class MissingProgramError(Exception):
    pass


@cache
def program(name: str) -> Path:
    recipe = RECIPES[name]
    if found := locate(name, recipe):
        return found
    obstacles = []
    with exclusive("programs"):
        for install in (_from_conda_forge, _from_debian):
            if not locate(name, recipe) and (obstacle := install(recipe)):
                obstacles.append(obstacle)
    if found := locate(name, recipe):
        return found
    wanted = f"{name} {'.'.join(map(str, recipe.oldest))} or later" if recipe.oldest else name
    raise MissingProgramError(
        f"The tests need {wanted}, and it could not be installed: {'; '.join(obstacles) or 'the package is too old'}. "
        f"Put it on the PATH yourself ({recipe.by_hand})."
    )


def locate(name, recipe):
    folders = [os.environ.get("PATH", "")]
    if recipe.conda:
        folders.append(_conda_prefix(recipe) / "bin")
    if recipe.debian:
        folders += [PROGRAMS_HOME / f"debian-{recipe.debian}" / "usr" / "bin", "/usr/sbin"]
    for folder in folders:
        found = shutil.which(name, path=folder) or shutil.which(recipe.debian_name or name, path=folder)
        if found and (not recipe.oldest or _version(found, recipe) >= recipe.oldest):
            return Path(found)
    return None


def _version(path, recipe):
    done = subprocess.run([path, recipe.version_flag], capture_output=True, text=True)
    found = re.search(r'version "?(\d+(?:\.\d+)*)', done.stdout + done.stderr)
    return tuple(map(int, found[1].split("."))) if found else ()


def _conda_prefix(recipe):
    return PROGRAMS_HOME / f"conda-{re.sub('[= ]', '-', recipe.conda)}"


def _from_conda_forge(recipe):
    """Like _from_debian, returns what went wrong, if anything."""
    if not recipe.conda:
        return None
    installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if not installer:
        return f"with micromamba on the PATH, conda-forge's {recipe.conda} would be used"
    channel = ["--override-channels", "-c", "conda-forge"]
    return _run([installer, "create", "-y", "-q", "-p", _conda_prefix(recipe), *channel, *recipe.conda.split()])


def _from_debian(recipe):
    if not recipe.debian:
        return None
    if not shutil.which("apt-get"):
        return f"there is no apt-get to fetch Debian's {recipe.debian}"
    if recipe.self_contained:
        return _unpack(recipe.debian)
    if os.geteuid() != 0:
        return f"only root can run `apt-get install {recipe.debian}`"
    return _run(["apt-get", "update"]) or _run(["apt-get", "install", "-y", "--no-install-recommends", recipe.debian])


def _unpack(package):
    lists = PROGRAMS_HOME / "apt-lists"
    (lists / "partial").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=PROGRAMS_HOME) as folder:
        apt = ["apt-get", "-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={folder}"]
        return (
            _run([*apt, "update"])
            or _run([*apt, "download", package], cwd=folder)
            or _run(["dpkg-deb", "-x", *Path(folder).glob("*.deb"), PROGRAMS_HOME / f"debian-{package}"])
        )


def _run(command, cwd=None):
    shown = " ".join(map(str, command))
    print(shown, file=sys.stderr)
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    return f"`{shown}` failed: {(done.stderr or done.stdout).strip()[-400:]}" if done.returncode else None


def main():
    path, missing = os.environ["PATH"].split(os.pathsep), []
    for name in RECIPES:
        try:
            folder = str(program(name).parent)
        except MissingProgramError as error:
            missing.append(str(error))
            continue
        # Only Kafka's launcher looks on the PATH; everything else asks program().
        if name in ("java", "mvn") and folder not in path:
            path.insert(0, folder)
    if missing:
        sys.exit("\n".join(missing))
    print(os.pathsep.join(path))


if __name__ == "__main__":
    main()
