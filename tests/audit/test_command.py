import json
import re
import shlex
import socket

import pytest
import yaml

from kafka_headroom.cli.auditing import live_auditor
from kafka_headroom.config.model import Settings
from kafka_headroom.errors import UserError
from lab.home import ROOT
from lab.product import run
from lab.repository import Repository
from tests.audit.building import DAY_MS, cluster, level, live_topic, skipped, strimzi

GOOD, WARNED, BAD = strimzi(), strimzi(retention_ms=604800), strimzi(retention_ms="7d")
BROKEN = strimzi("broken") + "  config: [\n"


class Folder:
    def __init__(self, path):
        self.path = path
        self._repository = Repository(path)

    def write(self, name, text):
        self._repository.write({name: text})
        return self

    def commit(self):
        self._repository.commit({})
        return self

    def audit(self, *arguments, **more):
        """Only standard input and the environment need a process of their own."""
        if more:
            return run("audit", *arguments, cwd=self.path, **more)
        return self._repository.audit(shlex.join(map(str, arguments)))


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.mark.parametrize(
    ("text", "flags", "code"),
    [(WARNED, [], 0), (WARNED, ["--fail-on", "warning"], 1), (BAD, [], 1), (BAD, ["--fail-on", "never"], 0)],
)
def test_exit_codes(folder, text, flags, code):
    result = folder.audit("-", *flags, stdin=text)
    assert (result.code, result.err) == (code, "")


def test_an_unreadable_file_is_named_and_the_rest_is_audited(folder):
    result = folder.write("a.yaml", BROKEN).write("b.yaml", BAD).audit(".", "--format", "json", "--fail-on", "never")
    assert result.code == 2
    assert re.match(r"error: a\.yaml:\d+: ", result.err)
    assert [finding["check"] for finding in result.json["findings"]] == ["invalid-value"]


def test_no_topic_is_an_error_unless_it_is_allowed(folder):
    result = folder.write("service.yaml", "kind: Service\n").audit(".")
    assert (result.code, "no topic was found in ." in result.err) == (2, True)
    assert folder.audit(".", "--allow-empty").code == 0


def test_the_audit_of_files_loads_neither_numpy_nor_a_kafka_client(folder):
    result = folder.write("t.yaml", GOOD).audit(".", env={"PYTHONPROFILEIMPORTTIME": 1})
    assert "kafka_headroom.audit.checks.catalog" in result.err
    assert not re.search(r"\| +(numpy|kafka|confluent_kafka)$", result.err, re.MULTILINE)


def test_a_cut_fails_against_the_base_until_it_is_approved(folder):
    folder.write("t.yaml", strimzi(retention_ms=7 * DAY_MS)).commit().write("t.yaml", strimzi(retention_ms=DAY_MS))
    result = folder.audit(".", "--base", "HEAD")
    assert (result.code, "t.yaml:12" in result.out) == (1, True)
    entry = re.search(r"- \{check.*", result.out)[0].replace('reason: ""', "reason: agreed")
    result = folder.write("settings.yaml", f"approve:\n{entry}\n").audit(
        ".", "--base", "HEAD", "--config", "settings.yaml"
    )
    assert (result.code, "1 suppressed" in result.out) == (0, True)


def test_deleting_the_last_topic_file_is_a_finding_and_a_mistyped_path_an_error(folder):
    folder.write("topics/t.yaml", GOOD).commit()
    (folder.path / "topics").rename(folder.path / "elsewhere")
    result = folder.audit("topics", "--base", "HEAD", "--format", "json")
    assert (result.code, [finding["check"] for finding in result.json["findings"]]) == (1, ["topic-removed"])
    assert folder.audit("topix", "--base", "HEAD").code == 2


def test_a_baseline_accepts_what_is_there_and_nothing_more(folder):
    assert folder.write("t.yaml", BAD).audit(".", "--write-baseline", "known.json").code == 0
    saved = folder.path / "known.json"
    saved.write_bytes(saved.read_text().replace("\n", "\r\n").encode("utf-16"))
    result = folder.write("t.yaml", f"# moved\n{strimzi('new', segment_ms=0)}---\n{BAD}").audit(
        folder.path, "--baseline", "known.json", "--format", "json"
    )
    assert ([finding["topic"] for finding in result.json["findings"]], result.json["suppressed"]) == (["new"], 1)


def test_a_baseline_never_replaces_another_file_and_is_never_incomplete(folder):
    assert folder.write("t.yaml", BAD).audit("--write-baseline", "t.yaml", ".").code == 2
    assert (folder.path / "t.yaml").read_text() == BAD
    assert folder.write("u.yaml", BROKEN).audit(".", "--write-baseline", "known.json").code == 2
    assert sorted(path.name for path in folder.path.iterdir()) == ["t.yaml", "u.yaml"]


def test_the_settings_give_owners_mappings_and_skipped_paths(folder):
    settings = {
        "owners": {"payments": {"topics": "pay.*"}},
        "mappings": [{"files": "own.yaml", "topics": "streams.*", "name": "$key", "configs": "options"}],
        "paths": [{"files": "fixtures", "skip": True}],
    }
    folder.write("own.yaml", "streams:\n  payouts:\n    options: {retention.ms: 7d}\n").write("fixtures/t.yaml", BROKEN)
    result = folder.write("settings.yaml", json.dumps(settings)).audit(
        ".", "--config", "settings.yaml", "--format", "json"
    )
    assert (result.code, [(each["topic"], each["owner"]) for each in result.json["findings"]]) == (
        1,
        [("payouts", "payments")],
    )


def test_files_of_several_clusters_need_a_choice(folder):
    folder.write("dev.yaml", strimzi("x", cluster="dev", retention_ms="7d")).write(
        "prod.yaml", strimzi("x", cluster="prod")
    )
    result = folder.audit(".", "--scenario", "shop")
    assert (result.code, "(dev, prod)" in result.err) == (2, True)
    assert folder.audit(".", "--scenario", "shop", "--cluster", "prod").code == 0
    assert "they name dev, prod" in folder.audit(".", "--cluster", "stage").err


def test_a_server_reads_its_files_again_and_outlives_their_faults(folder, caplog):
    settings = Settings.model_validate({"declared": str(folder.path / "topics")})
    with pytest.raises(UserError, match="topics"):
        live_auditor(settings)
    folder.write("topics/t.yaml", GOOD)
    audit, live = live_auditor(settings), cluster(live_topic(), live_topic("retention.ms=1", "undeclared"))
    assert (level(audit(live), "config-drift"), level(audit(live), "suspect-time-unit")) == (None, "warning")
    folder.write("topics/t.yaml", strimzi(replicas=2))
    assert level(audit(live), "config-drift") == "warning"
    folder.write("topics/t.yaml", BROKEN)
    for _ in range(2):
        assert (skipped(result := audit(live), "config-drift"), level(result, "suspect-time-unit")) == (1, "warning")
    assert caplog.text.count("drift is not checked in full") == 1


def test_the_settings_in_the_manual_are_valid():
    examples = re.findall(
        r"```yaml\n(# kafka-headroom\.yaml\n.*?)```", (ROOT / "docs" / "ci.md").read_text(), re.DOTALL
    )
    assert examples
    for example in examples:
        assert Settings.model_validate(yaml.safe_load(example)).model_fields_set


def test_real_files_raise_no_false_alarm(shared):
    findings = run("audit", shared / "topic-files", "--format", "json").json["findings"]
    assert findings
    assert [finding for finding in findings if finding["level"] == "error"] == []


def test_files_are_still_audited_when_their_cluster_cannot_be_reached(folder):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{refusing.getsockname()[1]}"
        result = folder.audit("-", "-b", address, "--timeout", "2s", "--format", "json", stdin=BAD)
    assert (result.code, address in result.err) == (2, True)
    assert [finding["check"] for finding in result.json["findings"]] == ["invalid-value"]
    assert {"check": "config-drift", "count": 1, "reason": "the cluster could not be read"} in result.json["skipped"]


def test_a_plan_that_only_forgets_a_topic_passes(folder):
    change = {"actions": ["forget"], "before": {"name": "orders", "partitions": 1}, "after": None}
    plan = {"resource_changes": [{"address": "kafka_topic.a", "type": "kafka_topic", "change": change}]}
    result = folder.audit("-", "--fail-on", "warning", stdin=json.dumps(plan))
    assert (result.code, result.err) == (0, "")


def test_a_finding_on_a_whole_resource_does_not_quote_its_api_version(folder):
    out = folder.audit("-", stdin=strimzi("_schemas", partitions=1)).out
    assert "state-topic-unsafe" in out
    assert "apiVersion" not in out
