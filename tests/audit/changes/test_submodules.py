"""A submodule's files are compared with those of the commit that the base pins."""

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
    return outer.commit({}).audit(". --base HEAD~1")


@pytest.mark.parametrize(
    ("after", "code", "said"),
    [(topic(keep=DAY), 1, "retention-reduced"), (None, 1, "topic-removed"), (topic(keep=MONTH), 0, "0 errors")],
)
def test_a_change_inside_is_judged(tmp_path, after, code, said):
    result = bumped(tmp_path, {"t.yaml": topic(), "a.txt": "a"}, {"t.yaml": after})
    assert (result.code, said in result.out) == (code, True), result


def test_without_the_earlier_commit_its_topics_stop_the_audit(tmp_path):
    result = bumped(tmp_path, {"t.yaml": topic()}, {"t.yaml": topic(keep=DAY)}, shallow=True)
    assert (result.code, "the submodule shared lacks the commit" in result.err) == (2, True)


def test_one_without_topics_only_warns(tmp_path):
    result = bumped(tmp_path, {"a.txt": "a"}, {"a.txt": "b"}, shallow=True)
    assert (result.code, "the submodule shared lacks the commit" in result.out + result.err) == (0, True)
