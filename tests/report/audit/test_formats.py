import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml
from markdown_it import MarkdownIt
from rich.console import Console

from kafka_headroom.audit.checks.catalog import CHECKS
from kafka_headroom.audit.sources.read import read_paths
from kafka_headroom.model.audit.definition import Declared, Location, Setting, TopicDefinition, Unreadable
from kafka_headroom.report.audit.as_github import audit_github
from kafka_headroom.report.audit.as_json import audit_json
from kafka_headroom.report.audit.as_junit import audit_junit
from kafka_headroom.report.audit.as_markdown import audit_markdown
from kafka_headroom.report.audit.as_sarif import audit_sarif
from kafka_headroom.report.audit.as_table import print_audit
from kafka_headroom.report.audit.audit_report import AuditReport
from kafka_headroom.report.audit.checks_page import checks_page
from kafka_headroom.report.terminal import console
from lab.home import ROOT
from tests.audit.building import audit, auditor, cluster, live_topic, strimzi

ODD = "<b>*a*</b> | `c` [d](e) _f_ & {0} 100% @team"
CONTROLS = "\n::error::x\r\x1b[31m\x00"


@pytest.fixture
def report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topics = [strimzi("_schemas", 1, cleanup_policy="delete"), *(strimzi(name, retention_ms=604800) for name in "ab")]
    (tmp_path / "t.yaml").write_text("---\n".join([*topics, strimzi("fine")]))
    (tmp_path / "other.yaml").write_text("kind: Service\n")
    declared = read_paths(["."])
    return AuditReport(auditor().files(declared), declared.texts, declared.files_skipped)


@pytest.fixture
def odd_report():
    at = Location(f"a b,c:{ODD}{CONTROLS}.yaml", 1)
    topic = TopicDefinition(
        ODD + CONTROLS, ODD + CONTROLS, configs={"retention.ms": Setting(ODD + CONTROLS, at)}, location=at
    )
    declared = Declared([topic], unreadable=[Unreadable(at, ODD + CONTROLS)], texts={at.path: ODD + CONTROLS[1:]})
    return AuditReport(auditor().files(declared), declared.texts)


def table(report):
    stream = io.StringIO()
    print_audit(console(stream), report)
    return stream.getvalue()


def test_the_table_shows_the_line_the_reason_and_the_fix_once_for_repeats(report):
    lines = table(report).splitlines()
    assert lines[lines.index("warning suspect-time-unit (2)") :] == [
        "warning suspect-time-unit (2)",
        "  t.yaml:25  a  on main",
        "    25 | retention.ms: 604800",
        "    retention.ms is 604800, which is 10m 4s. Read as seconds it is 7d: write 604800000.",
        "  t.yaml:38  b  on main",
        "    38 | retention.ms: 604800",
        "    retention.ms is 604800, which is 10m 4s. Read as seconds it is 7d: write 604800000.",
        f"  Why: {CHECKS['suspect-time-unit'].why}",
        "  Fix: Write the time in milliseconds, or -1 for no limit. Here: set retention.ms=604800000.",
        "",
        "1 error, 2 warnings, 2 info (--show-info lists them).",
        "Read 4 topics in 1 file; skipped 1 other file.",
        "Skipped 6 checks: no base or cluster given.",
        "Skipped 8 checks: no cluster given.",
    ]
    assert "info segment-outlasts-retention (2)" in table(replace(report, show_info=True))


def test_a_terminal_gets_colour_wrapped_prose_and_few_repeats():
    result = audit("|".join(f"name=t{number} retention.ms=604800" for number in range(30)))
    out = Console(file=io.StringIO(), force_terminal=True, color_system="standard", width=80)
    print_audit(out, AuditReport(result))
    text = out.file.getvalue()
    assert "\x1b[" in text
    assert "and 25 more" in text
    assert max(map(len, re.sub(r"\x1b\[\d+(;\d+)*m", "", text).splitlines())) <= 80


def test_an_approval_is_wrapped_so_that_it_can_still_be_copied():
    name = 'x, y: "z'
    out = Console(file=io.StringIO(), force_terminal=True, color_system=None, width=60)
    print_audit(out, AuditReport(audit(f"name='{name}' partitions=12 -> name='{name}' partitions=6")))
    entry = re.search(r" +- \{check.*?\}", out.file.getvalue(), re.DOTALL)[0]
    assert max(map(len, entry.splitlines())) <= 60
    assert yaml.safe_load(entry) == [
        {"check": "partitions-reduced", "topic": name, "change": "partition count: 12 -> 6", "reason": ""}
    ]


def test_a_line_that_may_hold_a_credential_is_not_shown():
    result = audit("retention.ms=7d path=create.sh")
    assert "hunter2" not in table(AuditReport(result, {"create.sh": "\nSASL_PASSWORD=hunter2 kafka-topics --create"}))


def test_json_has_the_promised_fields(report):
    document = audit_json(report.result)
    assert list(document) == ["schema", "topics", "findings", "suppressed", "skipped", "unread"]
    assert document["topics"][0] == {
        "name": "_schemas",
        "cluster": "main",
        "partitions": 1,
        "replication_factor": 3,
        "configs": {"cleanup.policy": "delete"},
        "location": {"path": "t.yaml", "line": 1},
    }
    assert document["findings"][0] == {
        "check": "state-topic-unsafe",
        "level": "error",
        "topic": "_schemas",
        "cluster": "main",
        "owner": None,
        "message": "Schemas expire after 7d. retention.ms=604800000 (7d) is assumed, as Kafka's default.",
        "fix": {"cleanup.policy": "compact"},
        "location": {"path": "t.yaml", "line": 12},
        "fingerprint": report.result.findings[0].fingerprint,
    }
    assert {finding["level"] for finding in document["findings"]} == {"error", "warning", "info"}
    assert {"check": "config-drift", "count": 4, "reason": "no cluster given"} in document["skipped"]


def test_json_gives_a_live_topics_own_settings_only():
    result = auditor().live(cluster(live_topic("segment.ms=600000"), live_topic(name="hidden", config=None)))
    assert [(topic["configs"], topic["location"]) for topic in audit_json(result)["topics"]] == [
        ({"segment.ms": "600000"}, None),
        (None, None),
    ]


def test_sarif_follows_its_schema(shared, report, odd_report):
    schema = json.loads((shared / "schemas" / "sarif-2.1.0.json").read_text())
    live = AuditReport(auditor().live(cluster(live_topic("retention.ms=1"))), show_info=True)
    for each in (report, odd_report, live, AuditReport(audit(CHECKS["topic-removed"].bad))):
        jsonschema.validate(audit_sarif(each), schema, format_checker=jsonschema.FormatChecker())


def test_sarif_points_at_the_line_and_the_rule(report, odd_report):
    (run,) = audit_sarif(report)["runs"]
    first = run["results"][0]
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == first["ruleId"] == "state-topic-unsafe"
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "t.yaml"},
        "region": {"startLine": 12},
    }
    (run,) = audit_sarif(odd_report)["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert r"\[d\](e) _f_ & {{0}}" in run["results"][0]["message"]["text"]


def test_github_annotations_stay_one_line_each(report, odd_report):
    assert audit_github(report).startswith("::error file=t.yaml,line=12,title=state-topic-unsafe::_schemas: Schemas")
    commands = [line for line in audit_github(odd_report).splitlines() if line.startswith("::")]
    assert len(commands) == 1 + len(odd_report.listed)
    for command in commands:
        properties, _, message = command.removeprefix("::error ").partition("::")
        assert [pair.partition("=")[0] for pair in properties.split(",")] == ["file", "line", "title"]
        assert "100%25" in message


@pytest.mark.parametrize(("fail_on", "failures", "skipped"), [("error", 1, 2), ("warning", 3, 0)])
def test_junit_fails_what_the_exit_code_fails(report, fail_on, failures, skipped):
    suite = ElementTree.fromstring(audit_junit(replace(report, fail_on=fail_on)))[0]
    assert [int(suite.get(name)) for name in ("tests", "failures", "skipped")] == [4, failures, skipped]


def test_names_stay_text_in_junit(odd_report):
    suite = ElementTree.fromstring(audit_junit(odd_report))[0]
    assert suite.get("errors") == "1"
    assert all(ODD in case.get("name") for case in suite)


def test_names_stay_text_in_markdown(odd_report):
    tokens = MarkdownIt("commonmark").enable("table").parse(audit_markdown(odd_report))
    cells = [token.children for token in tokens if token.type == "inline" and "100%" in token.content]
    assert len(cells) >= 6
    for cell in cells:
        assert {child.type for child in cell} == {"text"}
        assert ODD.replace("@", "@\u200b") in "".join(child.content for child in cell)


@pytest.mark.parametrize("render", [table, audit_github, audit_junit, audit_markdown])
def test_no_control_character_gets_through(odd_report, render):
    assert all(line.isprintable() for line in render(odd_report).split("\n"))


def test_the_page_of_checks_is_current():
    assert (ROOT / "docs" / "checks.md").read_text() == checks_page(), "its first line tells how to make it again"
