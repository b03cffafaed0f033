"""A submodule's files are compared with those of the commit that the base pins."""

import shutil

import pytest

from lab.repository import Repository
from tests.audit.changes.cases import DAY, MONTH, topic


def bumped(tmp_path, before, after, *, shallow=False):
    source, outer = Repository(tmp_path / "source").commit(before), Repository(tmp_path / "outer")
    outer.commit({"own.yaml": topic("own")}).git("clone", source.path, "shared")
    outer.commit({})
    source.commit(after)
    (outer.path / "shared").rename(tmp_path / "old")
    outer.git("clone", *(["--depth=1"] if shallow else []), source.path.as_uri(), "shared")
    return outer.commit({})


@pytest.mark.parametrize(
    ("after", "code", "said"),
    [(topic(keep=DAY), 1, "retention-reduced"), (None, 1, "topic-removed"), (topic(keep=MONTH), 0, "0 errors")],
)
@pytest.mark.parametrize("path", [".", "shared"])
def test_a_change_inside_is_judged(tmp_path, path, after, code, said):
    outer = bumped(tmp_path, {"t.yaml": topic(), "u.yaml": topic("u")}, {"t.yaml": after})
    outer.git("branch", "base", "HEAD~1")
    result = outer.audit(f"{path} --base base")
    assert (result.code, said in result.out) == (code, True), result


def test_without_the_earlier_commit_its_topics_stop_the_audit(tmp_path):
    result = bumped(tmp_path, {"t.yaml": topic()}, {"t.yaml": topic(keep=DAY)}, shallow=True).audit(". --base HEAD~1")
    assert (result.code, "git -C shared fetch --unshallow" in result.err) == (2, True)


def test_one_without_topics_only_warns(tmp_path):
    result = bumped(tmp_path, {"a.txt": "a"}, {"a.txt": "b"}, shallow=True).audit(". --base HEAD~1")
    assert (result.code, "the submodule shared lacks the commit" in result.out + result.err) == (0, True)


@pytest.mark.parametrize(("base", "warns"), [("HEAD~1", True), ("HEAD", False)])
def test_one_that_is_not_checked_out_warns_if_it_has_changed(tmp_path, base, warns):
    outer = bumped(tmp_path, {"t.yaml": topic()}, {"t.yaml": topic(keep=DAY)})
    shutil.rmtree(outer.path / "shared")
    result = outer.audit(f". --base {base}")
    assert ("the submodule shared has changed" in result.out + result.err) == warns
