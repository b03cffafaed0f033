"""The commands as processes, on simulated clusters."""

import bcrypt
import pytest
import yaml

from lab.certificates import Identity
from lab.product import Server, run
from lab.waiting import eventually


def scenario(folder, **fields):
    """`billing` stopped 50 minutes before second 0, on a topic that keeps an hour."""
    topic = {
        "config": {"retention.ms": 3_600_000, "retention.bytes": 10**9, "segment.ms": 60_000},
        "producer": {"rate": 1},
    }
    events = [{"at": "-50m", "do": "change_group", "group": "billing", "state": "stopped"}, *fields.pop("events", [])]
    groups = {name: {"topics": ["orders"]} for name in ("billing", "shipping")}
    text = {"version": 1, "history": "1h", "topics": {"orders": topic}, "groups": groups, "events": events, **fields}
    (path := folder / "scenario.yaml").write_text(yaml.safe_dump(text))
    return path


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("", 0), ("--fail-on critical", 1), ("--fail-on warning --exclude-groups billing", 0)],
)
def test_status_fails_only_on_the_risk_asked_for(tmp_path, arguments, code):
    result = run("status", "--scenario", scenario(tmp_path), *arguments.split(), env={"XDG_STATE_HOME": tmp_path})
    assert (result.code, result.err) == (code, "")
    assert "shipping" in result.out
    assert [path.name for path in tmp_path.iterdir()] == ["scenario.yaml"]


def test_at_moves_into_the_scenario(tmp_path):
    billing = run("status", "--scenario", scenario(tmp_path), "--at", "4m", "--format", "json").json["consumers"][0]
    assert (billing["group"], billing["headroom_seconds"]) == ("billing", pytest.approx(360, abs=40))


@pytest.mark.parametrize(("api", "kind", "code"), [("DescribeLogDirs", "size", 0), ("DescribeConfigs", "config", 2)])
def test_status_is_incomplete_unless_only_sizes_are_refused(tmp_path, api, kind, code):
    path = scenario(tmp_path, events=[{"at": 0, "do": "set_faults", "refused_apis": [api]}])
    result = run("status", "--scenario", path, "--format", "json")
    assert (result.code, "incomplete" in result.err) == (code, bool(code))
    assert kind in {unknown["kind"] for unknown in result.json["unknown"]}
    assert len(result.json["consumers"]) == 2


def test_the_demo_moves_loses_records_and_stores_nothing(tmp_path):
    with Server("demo", scenario(tmp_path), "--speed", 600) as demo:
        eventually(lambda: demo.metrics().value("lost_offsets_total", consumergroup="billing"))
        assert demo.metrics().value("lost_offsets_total", consumergroup="shipping") == 0
        (loss,) = run("losses", "--url", demo.url, "--since", "5m", "--format", "json").json["losses"]
        assert (loss["group"], loss["certainty"], loss["cause"]) == ("billing", "proven", "time")
        shown = run("status", "--url", demo.url, "--groups", "ship.*", "--fail-on", "warning")
        assert (shown.code, "keeping up" in shown.out, "billing" in shown.out) == (0, True, False)
        assert demo.stop(seconds=5) == 0
        assert not (demo.folder / "state").exists()


def test_url_logs_in_over_tls_and_never_shows_the_password(tmp_path):
    authority = Identity.authority()
    trusted, _ = authority.write(tmp_path, "ca")
    certificate, key = authority.issue("exporter", hosts=["127.0.0.1"]).write(tmp_path, "exporter")
    web = {
        "tls_server_config": {"cert_file": str(certificate), "key_file": str(key)},
        "basic_auth_users": {"ops": bcrypt.hashpw(b"hunter2/@", bcrypt.gensalt(4)).decode()},
    }
    (tmp_path / "web.yaml").write_text(yaml.safe_dump(web))
    with Server("serve", "--scenario", scenario(tmp_path), "--web-config", tmp_path / "web.yaml") as server:
        for password, env, code, expected in (
            ("hunter2%2F%40", {"SSL_CERT_FILE": trusted}, 0, "No loss is recorded"),
            ("hunter2", {"SSL_CERT_FILE": trusted}, 2, "wants a valid user and password"),
            ("hunter2%2F%40", {}, 2, "name its CA in SSL_CERT_FILE"),
            ("1/hunter2", {}, 2, "%-encoded"),
        ):
            result = run("losses", env={"KAFKA_HEADROOM_URL": f"https://ops:{password}@{server.address}", **env})
            assert (result.code, expected in result.out + result.err) == (code, True), result
            assert "hunter2" not in result.out + result.err


def test_serve_goes_on_without_its_state_directory(tmp_path):
    (tmp_path / "taken").touch()
    with Server("serve", "--scenario", scenario(tmp_path), "--state-dir", tmp_path / "taken" / "state") as server:
        assert server.wait_until_ready().metrics().value("up") == 1
        assert "cannot save the state" in server.log
