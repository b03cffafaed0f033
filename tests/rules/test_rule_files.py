import pytest

from lab.home import ROOT
from lab.prometheus import promtool, shipped_rules
from rules import generate, runbooks
from tests.rules.story import RULE_FILES

RULES = [rule for path in RULE_FILES for group in shipped_rules(path.stem) for rule in group["rules"]]


def test_the_files_are_current():
    assert {path: path.read_text() for path in RULE_FILES} == generate.files(), "run `make generate`"
    assert {path: path.read_text() for path in runbooks.FOLDER.iterdir()} == runbooks.files(), "run `make generate`"


def test_promtool_accepts_them():
    assert promtool("check", "rules", "--lint-fatal", *RULE_FILES).count("SUCCESS") == len(RULE_FILES)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["alert"])
def test_each_alert_links_its_runbook_and_is_in_the_manual(rule):
    assert rule["annotations"]["runbook_url"].endswith(f"/runbooks/{rule['alert']}.md")
    assert (ROOT / f"docs/runbooks/{rule['alert']}.md").read_text().startswith(f"# {rule['alert']}\n")
    assert f"(runbooks/{rule['alert']}.md)" in (ROOT / "docs/alerts.md").read_text()
