import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lab.home import ROOT
from lab.product import environment
from lab.repository import Repository
from tests.audit.changes.cases import (
    CUT,
    DAY,
    MONTH,
    OTHER,
    PASSES,
    RAISE,
    REDUCED,
    REMOVED,
    WEEK,
    each_of,
    holds,
    topic,
    verdict,
)

FILE = "topics/parcels.yaml"
TOPICS = {FILE: topic(), "topics/more/refunds.yaml": topic("refunds")}
RENAMED = dict.fromkeys(TOPICS) | {name.replace("topics", "kafka"): text for name, text in TOPICS.items()}
FIXTURE = "src/test/resources/sample.yaml"
MOVES = {
    "a renamed folder": (TOPICS, RENAMED, PASSES, "kafka"),
    "with a cut": (TOPICS, RENAMED | {"kafka/parcels.yaml": topic(keep=DAY)}, REDUCED, "kafka"),
    "with a removal": (TOPICS, dict.fromkeys(TOPICS) | {"kafka/more/refunds.yaml": topic("refunds")}, REMOVED, "kafka"),
    "a pasted topic": (
        {"a.yaml": topic() + "---\n" + topic("b")},
        {"a.yaml": topic("b"), FILE: topic(keep=DAY)},
        REDUCED,
        "topics",
    ),
    "a cut outside the paths": (TOPICS | OTHER, {FILE: CUT}, PASSES, "other"),
    "a namesake outside the paths": (TOPICS | OTHER, {"other/parcels.yaml": topic(keep=DAY)}, PASSES, "other"),
    "a deleted fixture": (TOPICS | {FIXTURE: topic("sample")}, {FIXTURE: None}, PASSES),
    "a topic becomes a fixture": (TOPICS, {FILE: None, FIXTURE: topic()}, REMOVED),
    "an environment called test": ({"envs/test/t.yaml": topic()}, {"envs/test/t.yaml": CUT}, REDUCED),
    "an ignored copy": (TOPICS | {".gitignore": "build/\n"}, {FILE: None, "build/parcels.yaml": topic()}, REMOVED),
    "an old error": ({FILE: topic(keep="7d")}, OTHER, ["invalid-value parcels"]),
    "only new errors": ({FILE: topic(keep="7d")}, {"b.yaml": topic("b", "7d")}, ["invalid-value b"], ". --new-only"),
}
SETTINGS, WITH_SETTINGS = "kafka-headroom.yaml", ". --config kafka-headroom.yaml"
APPROVAL = (
    f'approve:\n- {{check: retention-reduced, topic: parcels, change: "retention.ms: {WEEK} -> {DAY}", reason: ok}}'
)
SWITCHES = [
    f"paths: [{{files: {FILE}, skip: true}}]",
    "paths: [{files: topics, checks: {retention-reduced: info}}]",
    "checks: {retention-reduced: off}",
    "ignore: [{check: retention-reduced, reason: ok}]",
    "exclude_topics: parcels",
    "fail_on: never",
]


@each_of(MOVES)
def test_a_change(repository, case):
    holds(repository, case)


def test_the_base_is_where_the_branch_left(repository, tmp_path):
    repository.commit(TOPICS).git("branch", "change")
    repository.commit({FILE: RAISE, "topics/new.yaml": topic("new")}).git("checkout", "-q", "change")
    result = repository.commit(OTHER).audit("--base main --format json")
    assert (verdict(result), result.err) == (PASSES, "")
    repository.git("clone", "--depth=1", "--no-single-branch", repository.path.as_uri(), tmp_path / "shallow")
    result = Repository(tmp_path / "shallow").audit("--base origin/main")
    assert (result.code, "no merge base of origin/main" in result.err) == (1, True)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_counts_once_it_is_merged(repository, switch):
    repository.commit(TOPICS | OTHER).commit({SETTINGS: switch, FILE: CUT})
    assert verdict(repository.audit(f"{WITH_SETTINGS} --base HEAD~ --format json")) == REDUCED
    assert repository.write({FILE: (DAY, "7200000")}).audit(f"{WITH_SETTINGS} --base HEAD").code == 0


def test_so_does_a_comment_or_a_dropped_mapping(repository):
    mapping = "mappings: [{files: a.yaml, configs: set}]"
    repository.commit(TOPICS | {SETTINGS: mapping, "a.yaml": f"name: b\nset: {{retention.ms: {WEEK}}}"})
    comment = "# kafka-headroom: ignore retention-reduced -- ok\n"
    repository.commit({SETTINGS: "", "a.yaml": CUT, FILE: comment + topic(keep=DAY)})
    result = repository.audit(f"{WITH_SETTINGS} --base HEAD~ --format json")
    assert verdict(result) == ["retention-reduced b", *REDUCED, "unread a.yaml"]
    assert repository.write({FILE: (DAY, "7200000")}).audit("topics --base HEAD").code == 0


def test_a_setting_may_come_with_its_own_ignore(repository):
    change = {SETTINGS: "ignore: [{check: invalid-value, reason: ok}]", "b.yaml": topic("b", "7d")}
    holds(repository, (TOPICS | {SETTINGS: ""}, change, PASSES, WITH_SETTINGS))


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([{SETTINGS: APPROVAL, FILE: CUT}], PASSES),
        ([{SETTINGS: APPROVAL}, OTHER, {FILE: CUT}], PASSES),
        ([{"dev/t.yaml": topic()}, {SETTINGS: APPROVAL, "dev/t.yaml": CUT}, {FILE: CUT}], REDUCED),
        ([{SETTINGS: APPROVAL, FILE: CUT}, {FILE: topic()}, {FILE: CUT}], REDUCED),
        ([{SETTINGS: APPROVAL, FILE: CUT}, {FILE: topic()}, {FILE: CUT, SETTINGS: ("ok", "again")}], PASSES),
    ],
)
def test_an_approval_is_spent_once_its_change_has_landed(repository, history, expected):
    for files in (TOPICS, *history):
        repository.commit(files)
    result = repository.audit(f"{WITH_SETTINGS} --base HEAD~ --format json")
    assert (verdict(result), "is spent" in result.err) == (expected, bool(expected))


def test_it_stays_spent_when_the_settings_file_moves(repository):
    repository.commit(TOPICS).commit({SETTINGS: APPROVAL, FILE: CUT})
    moved = {SETTINGS: None, "ci/settings.yaml": APPROVAL, FILE: CUT}
    holds(repository, ({FILE: topic()}, moved, REDUCED, ". --config ci/settings.yaml"))


def test_so_is_that_of_a_removal(repository):
    approval = "approve: [{check: topic-removed, topic: parcels, change: removed, reason: ok}]"
    repository.commit(TOPICS | {"dev/t.yaml": topic()})
    holds(repository, ({SETTINGS: approval, "dev/t.yaml": None}, {FILE: None}, REMOVED, WITH_SETTINGS))


def test_an_unread_change_prints_the_approval_that_accepts_it_and_no_other(repository):
    repository.commit(OTHER | {"a.toml": f"retention_ms = {WEEK}"}).write({"a.toml": CUT})
    entry = re.search(r"\{check: unread-change.*\}", repository.audit("--base HEAD --format json").err)[0]
    assert entry in repository.audit("--base HEAD").out
    repository.write({SETTINGS: f"approve: [{entry.replace(chr(34) * 2, 'reviewed')}]"})
    assert repository.audit(f"{WITH_SETTINGS} --base HEAD").code == 0
    assert repository.write({"a.toml": (DAY, "1")}).audit(f"{WITH_SETTINGS} --base HEAD --fail-on never").code == 2


@pytest.mark.parametrize(
    "arguments", ["new --before old", "new/t.yaml --before old/t.yaml", "- --before old", ". --before old"]
)
def test_an_earlier_copy_needs_no_git(repository, monkeypatch, arguments):
    repository.write({"old/t.yaml": topic(), "new/t.yaml": topic(keep=DAY)})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(topic(keep=DAY).encode())))
    assert verdict(repository.audit(f"{arguments} --format json")) == REDUCED


@pytest.mark.parametrize(("after", "code"), [("new", 2), ("same", 0), ("new/a.toml", 2), ("same/a.toml", 0)])
def test_an_earlier_copy_shows_unread_changes(repository, after, code):
    repository.write(
        {f"{name}/a.toml": f"retention_ms = {keep}" for name, keep in (("old", 7), ("same", 7), ("new", 1))}
    )
    assert repository.audit(f"{after} --before {re.sub('^[a-z]+', 'old', after)}").code == code


@pytest.mark.parametrize(("change", "expected"), [(CUT, REDUCED), (None, REMOVED), (RAISE, PASSES)])
def test_the_pre_commit_hook_compares_with_head(repository, change, expected):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (hook["pass_filenames"], hook["always_run"]) == (False, True)
    flags = shlex.join([*shlex.split(hook["entry"])[2:], "--format=json"])
    repository.write(TOPICS).git("init", "-q")
    assert verdict(repository.audit(flags)) == PASSES
    assert verdict(repository.commit({"old.yaml": topic("old", "7d")}).write({FILE: change}).audit(flags)) == expected


@pytest.mark.parametrize("checkout", ["merge", "change"])
def test_the_action_sees_only_the_pull_requests_own_change(repository, tmp_path, checkout):
    named = repository.commit(TOPICS | {"my topics/t.yaml": topic("t")}).git("rev-parse", "HEAD")
    repository.git("checkout", "-qb", "change")
    head = repository.commit({"my topics/t.yaml": CUT}).commit(OTHER).git("rev-parse", "HEAD")
    repository.git("checkout", "-q", "main")
    repository.commit({FILE: CUT}).git("checkout", "-qb", "merge")
    repository.git("merge", "change")
    repository.git("clone", "--depth=1", f"--branch={checkout}", repository.path.as_uri(), tmp_path / "clone")
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    (tmp_path / "kafka-headroom").mkdir()
    (tmp_path / "kafka-headroom" / "bin").symlink_to(Path(sys.executable).parent)
    given = {"PATHS": "my topics\ntopics\n", "BASE": named, "PULL_BASE": named, "PULL_HEAD": head}
    env = (
        dict.fromkeys(step["env"], "") | given | {"GITHUB_STEP_SUMMARY": tmp_path / "summary", "RUNNER_TEMP": tmp_path}
    )
    command = ["bash", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, cwd=tmp_path / "clone", env=environment(env), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert re.findall("::error (.*?)::", done.stdout) == ["file=my topics/t.yaml,line=11,title=retention-reduced"]
    assert "### error: retention-reduced" in (tmp_path / "summary").read_text()


@pytest.mark.parametrize(
    ("form", "text"),
    [("github", f"file={FILE},"), ("sarif", f'"uri": "{FILE}"'), ("gitlab", f'"path": "{FILE}"')],
)
def test_code_hosts_get_paths_from_the_repositorys_root(repository, form, text):
    assert text in repository.commit(TOPICS).write({FILE: CUT}).audit(f"--base HEAD --format {form}", "topics").out


@pytest.mark.parametrize("form", ["table", "json", "sarif", "github", "gitlab", "junit", "markdown"])
def test_every_format_shows_what_was_not_judged(repository, form):
    result = repository.write(OTHER | {"streams.toml": "retention_ms = 1"}).audit(f". --format {form}")
    assert (result.code, "streams.toml" in result.out, "mappings" in result.out) == (0, True, True)


def test_markdown_lists_every_topic_that_a_change_touches(repository):
    change = {FILE: topic(keep=MONTH, partitions=12), "topics/more/refunds.yaml": None, "b.yaml": topic("b", "-1")}
    lines = repository.commit(TOPICS | OTHER).write(change).audit("--base HEAD --format markdown").out.splitlines()
    counts = "partition count: 6<br>replication factor: 3<br>"
    assert lines[lines.index("### Topics in this change") + 4 :][:4] == [
        f"| parcels on main | {FILE}:1 | altered | partition count: 6<br>retention.ms: 7d"
        " | partition count: 12<br>retention.ms: 30d |",
        f"| refunds on main | topics/more/refunds.yaml:1 | removed | {counts}retention.ms: 7d |  |",
        f"| b on main | b.yaml:1 | new |  | {counts}retention.ms: forever |",
        "",
    ]


@pytest.mark.parametrize("switch", ["write_baseline: accepted.json", "mappings: [{files: '*.yaml', topics: none.*}]"])
def test_new_settings_neither_record_nor_misread_the_change_away(repository, switch):
    repository.commit(TOPICS | {SETTINGS: ""}).commit({SETTINGS: switch, FILE: CUT})
    result = repository.audit(f"{WITH_SETTINGS} --base HEAD~ --allow-empty --format json")
    assert verdict(result) == REDUCED


def test_a_baseline_does_not_accept_the_change_that_rewrites_it(repository):
    repository.commit(TOPICS).write({FILE: CUT}).audit(". --base HEAD --write-baseline accepted.json")
    arguments = ". --baseline accepted.json --format json --base"
    assert verdict(repository.audit(f"{arguments} HEAD")) == []  # Git does not have it, so it is the user's own
    assert verdict(repository.commit({}).audit(f"{arguments} HEAD~")) == REDUCED
