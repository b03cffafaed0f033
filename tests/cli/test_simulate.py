import json

from kafka_headroom.simulator.scenario.file import built_in_names
from lab.product import run


def test_alone_it_lists_the_built_in_scenarios():
    assert [line.split()[0] for line in run("simulate").out.splitlines()[: len(built_in_names())]] == built_in_names()
    listed = run("simulate", "--format", "json").json["scenarios"]
    assert [scenario["name"] for scenario in listed if scenario["description"]] == built_in_names()


def test_it_shows_the_timeline_and_draws_the_segments():
    lines = [" ".join(line.split()) for line in run("simulate", "order-status").out.splitlines()]
    assert "2m 15s order-status-0: the cleaner removed 2 records below offset 4" in lines
    assert lines[-5:] == [
        "0 [.#.#] 2 records, 166 B, newest at 30s, cleaned",
        "1 order-2:created",
        "3 order-1:delivered",
        "4 [#] 1 record, 73 B, newest at 2m, active",
        "4 roll:r",
    ]


def test_json_lists_records_only_where_all_were_spelled_out():
    result = run("simulate", "shop", "--at", "1m", "--format", "json").json
    assert (result["schema"], result["scenario"]) == (1, "shop")
    times = [line["at_seconds"] for line in result["timeline"]]
    assert times == sorted(times)
    assert times[-1] <= 60
    records = {log["topic"]: log["records"] for log in result["logs"]}
    assert (records["orders"], records["customers"][-1]) == (None, {"offset": 4, "key": "customer-2", "value": None})


def test_names_and_values_cannot_drive_the_terminal(tmp_path):
    text = "[red]\x1b[2J\n\u202e"
    scenario = {
        "version": 1,
        "name": text,
        "description": text,
        "topics": {"t": {}},
        "groups": {text: {"topics": ["t"]}},
        "events": [{"do": "write", "topic": "t", "note": text, "records": [{"key": text, "value": text}]}],
    }
    (tmp_path / "odd.json").write_text(json.dumps(scenario))
    out = run("simulate", tmp_path / "odd.json").out
    assert out.count(r"[red]\x1b[2J\n\u202e") == 10
    assert out.replace("\n", "").isprintable()


def test_bad_input_exits_2_with_one_message(tmp_path):
    (tmp_path / "bad.yaml").write_text("version: 1\nbrokerz: 3\n")
    broken, endless = run("simulate", "bad.yaml", cwd=tmp_path), run("simulate", "shop", "--at", "7000d")
    assert (broken.code, broken.out) == (endless.code, endless.out) == (2, "")
    assert broken.err == "error: bad.yaml:2: brokerz: unknown key; did you mean brokers?\n"
    assert "give a smaller --at" in endless.err
