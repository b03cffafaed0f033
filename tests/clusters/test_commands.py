"""Commands that poll for themselves, with `clusters`."""

import pytest

from lab.product import run

TWO = {"slow": {"scenario": "slow-consumer"}, "shop": {"scenario": "shop", "owners": {"maps": {"groups": "eta-.*"}}}}
TOPIC = """
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata: {name: %s, labels: {%s}}
spec: {partitions: 1, replicas: 1}
"""


def test_status_lists_every_cluster_riskiest_first(settings_file):
    file = settings_file(clusters=TWO)
    result = run("status", "--config", file, "--format", "json", "--fail-on", "critical")
    rows = result.json["consumers"]
    assert (result.code, result.json["error"]) == (1, None)
    assert [each["cluster_id"] for each in result.json["clusters"]] == ["simulated-slow-consumer", "simulated-shop"]
    assert (rows[0]["cluster"], rows[0]["group"]) == ("shop", "eta-estimator")
    risks = [each["risk"] for each in rows]
    assert risks == sorted(risks, key=["lost", "critical", "warning", "unknown", "ok"].index)
    alone = run("status", "--config", file, "--cluster", "slow", "--format", "json").json["consumers"]
    assert [each["group"] for each in alone] == [each["group"] for each in rows if each["cluster"] == "slow"] != []
    table = run("status", "--config", file, "--owner", "maps").out.splitlines()
    assert [line.split()[:3] for line in table[:3]] == [
        ["RISK", "CLUSTER", "GROUP"],
        ["critical", "shop", "eta-estimator"],
        [],
    ]


def test_a_cluster_that_fails_hides_no_other_and_makes_status_exit_2(settings_file, closed_port):
    broken = {"down": {"bootstrap": closed_port}, "typo": {"bootstrap": closed_port, "client_config": "absent"}}
    result = run("status", "--config", settings_file(timeout="1s", clusters=broken | TWO), "--fail-on", "critical")
    assert (result.code, "eta-estimator" in result.out) == (2, True)
    assert "Not seen: down: " in result.out
    assert result.err.startswith("error: the result is incomplete: down: ")
    assert "; typo: cannot read the client config absent" in result.err


@pytest.mark.parametrize(
    "command",
    [
        ("review",),
        ("doctor",),
        ("audit",),
        ("explain", "courier-location"),
        ("group", "eta-estimator"),
        ("plan", "courier-location", "--downtime", "1h"),
    ],
    ids=lambda command: command[0],
)
def test_the_other_commands_are_about_one_cluster(settings_file, command):
    file = settings_file(clusters=TWO)
    result = run(*command, "--config", file)
    assert (result.code, result.err) == (
        2,
        "error: choose a cluster with --cluster NAME; the settings file has slow, shop\n",
    )
    result = run(*command, "--config", file, "--cluster", "shop", "--format", "json")
    assert (result.code < 2, result.err) == (True, "")
    assert "courier-location" in result.out or "simulated-shop" in result.out


def test_the_only_cluster_needs_no_choice_and_without_clusters_a_name_changes_nothing(settings_file):
    assert run("review", "--config", settings_file(clusters={"shop": TWO["shop"]})).code == 0
    status = run("status", "--scenario", "shop", "--cluster", "any", "--format", "json").json
    assert "clusters" not in status
    assert "cluster" not in status["consumers"][0]


def test_audit_takes_a_clusters_files_and_those_that_name_none(settings_file, tmp_path):
    (folder := tmp_path / "topics").mkdir()
    for name, label in (("ours", "strimzi.io/cluster: shop"), ("theirs", "strimzi.io/cluster: slow"), ("all", "")):
        (folder / f"{name}.yaml").write_text(TOPIC % (name, label))

    def audited(*flags):
        result = run("audit", folder, "--config", settings_file(clusters=TWO), "--format", "json", *flags)
        return sorted(each["name"] for each in result.json["topics"])

    assert (audited(), audited("--cluster", "shop")) == (["all", "ours", "theirs"], ["all", "ours"])
