"""The manual's commands run, and its links lead somewhere."""

import re
import shlex

import pytest

from kafka_headroom.cli import reference as commands_reference
from kafka_headroom.simulator.scenario import reference as scenarios_reference
from lab.home import ROOT
from lab.product import run
from tests.release.surface import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNABLE = sorted(
    {
        line
        for page in PAGES
        for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
        for line in block.splitlines()
    }
)


@pytest.mark.parametrize("line", RUNNABLE)
def test_a_command_that_needs_no_cluster_runs(line, tmp_path):
    program, *arguments = shlex.split(line, comments=True)
    result = run(*arguments, cwd=tmp_path)
    assert (program, result.code, result.err) == ("kafka-headroom", 0, "")
    assert result.out.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_other_command_has_the_flags_that_it_is_shown_with(page):
    known = commands()
    for name, rest in re.findall(r"kafka-headroom ([a-z]+)\b([^`|#&;\n]*)", page.read_text()):
        if name in known:
            assert set(re.findall(r"(?<= )--?[a-z][a-z-]*", rest)) <= known[name] | {"--help"}, f"{name}{rest}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


@pytest.mark.parametrize(("name", "source"), [("commands", commands_reference), ("scenarios", scenarios_reference)])
def test_a_generated_page_is_current(name, source):
    assert (ROOT / "docs" / f"{name}.md").read_text() == source.reference_page(), "run make generate"
