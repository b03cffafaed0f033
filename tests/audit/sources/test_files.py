"""Finding files, on disk and at a Git revision."""

import os
import subprocess
from pathlib import Path

import pytest

from kafka_headroom.audit.sources.files.git import Revision
from kafka_headroom.audit.sources.read import read_files, read_paths
from kafka_headroom.audit.sources.request import Request
from kafka_headroom.errors import UserError
from tests.audit.sources.helpers import SAMPLES, names, read, strimzi, write


def read_revision(revision, paths):
    with Revision(revision, paths) as files:
        return read_files(files, paths, Request()).declared


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout


def commit(files):
    write(files)
    git("init")
    git("add", "--all", "--force")
    git("commit", "--message", "Change topics")


def paths(declared):
    return [topic.location.path for topic in declared.topics]


def test_hidden_folders_are_walked_but_not_those_of_tools():
    folders = [".nais", "a/b", ".git", ".terraform/modules", "web/node_modules/x", "env/lib"]
    declared = read({f"{folder}/t.yaml": strimzi() for folder in folders} | {"env/pyvenv.cfg": ""})
    assert paths(declared) == [".nais/t.yaml", "a/b/t.yaml"]


def test_links_are_followed_once_and_loops_end():
    write({"real/t.yaml": strimzi(), "../elsewhere/u.yaml": strimzi()})
    links = {"again": "real", "a.yaml": "real/t.yaml", "real/up": "..", "self": "self", "gone.yaml": "nowhere"}
    for link, target in (links | {"out": "../elsewhere"}).items():
        Path(link).symlink_to(target)
    os.mkfifo("pipe.yaml")
    declared = read_paths([".", "real", "./real/t.yaml"])
    assert (paths(declared), declared.unreadable) == (["real/t.yaml", "out/u.yaml"], [])


def test_a_missing_path():
    with pytest.raises(UserError, match="typo: no such file"):
        read_paths(["typo"])


def test_a_named_file_is_read_whatever_its_suffix():
    write({"topics.rendered": strimzi()})
    assert (names(read_paths(["."])), names(read_paths(["topics.rendered"]))) == ([], ["orders"])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("topics.yaml", strimzi()),
        ("main.tf", 'resource "kafka_topic" "a" {}'),
        ("run.sh", "kafka-topics --create --topic a"),
    ],
)
def test_damaged_utf16_is_named_and_not_passed_over(name, text):
    (unreadable,) = read({name: text.encode("utf-16") + b"\n", "._topics.yaml": b"\0\5\x16\7" + bytes(99)}).unreadable
    assert (unreadable.location.path, unreadable.message) == (
        name,
        "it is cut short or mixes encodings; save it as UTF-8",
    )


def test_a_revision_reads_as_the_disk_did():
    write({f"all kinds/é/{path.name}": path.read_bytes() for path in SAMPLES.iterdir()})
    Path("link").symlink_to("all kinds")
    Path("self").symlink_to("self")
    commit({})
    before = read_paths(["."]), read_paths(["link/é/topics.tf"])
    git("rm", "-r", "all kinds")
    assert len(before[0].topics) > 20
    assert (read_revision("HEAD", ["."]), read_revision("HEAD", ["link/é/topics.tf"])) == before
    assert not Path("all kinds").exists()


def test_paths_keep_their_spelling_from_anywhere(tmp_path, monkeypatch):
    commit({"a/t.yaml": strimzi(), "b/keep": ""})
    monkeypatch.chdir("b")
    assert paths(read_revision("HEAD", ["../a/"])) == ["../a/t.yaml"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shortcut").symlink_to("work")
    for root in ("work/a", f"{tmp_path}/work/a", "shortcut/a"):
        assert paths(read_revision("HEAD", [root])) == paths(read_paths([root])) == [f"{root}/t.yaml"]


def test_paths_that_exist_on_one_side_only():
    commit({"old/t.yaml": strimzi("old")})
    git("rm", "-r", "old")
    commit({"new/t.yaml": strimzi("new")})
    declared = read_revision("HEAD~1", ["old", "new"])
    assert names(declared) == ["old"]


def test_a_revision_takes_locals_from_its_own_time():
    commit({"main.tf": 'resource "kafka_topic" "t" {\nname = local.name\n}', "locals.tf": 'locals {\nname = "old"\n}'})
    write({"locals.tf": 'locals {\nname = "new"\n}'})
    assert names(read_revision("HEAD", ["main.tf"])) == ["old"]


@pytest.mark.parametrize("revision", ["origin/nowhere", "--output=x", ""])
def test_an_unknown_revision(revision):
    commit({"t.yaml": strimzi()})
    with pytest.raises(UserError, match="knows no revision"):
        read_revision(revision, ["."])


def test_a_shallow_clone():
    commit({"t.yaml": strimzi("a")})
    commit({"t.yaml": strimzi("b")})
    git("clone", "--depth=1", Path.cwd().as_uri(), "../shallow")
    with pytest.raises(UserError, match=r"shallow clone.*fetch-depth: 0"):
        read_revision("HEAD~1", ["../shallow"])


def test_no_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    with pytest.raises(UserError, match="not in a Git repository"):
        read_revision("HEAD", ["."])


def test_no_git(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(UserError, match="needs the git program"):
        read_revision("HEAD", ["."])
