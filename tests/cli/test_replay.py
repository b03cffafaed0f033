import json

import pytest

from lab.product import Metrics, run

SCENARIO = """\
version: 1
history: 20m
duration: 30m
topics:
  orders: {config: {retention.ms: 600000, segment.ms: 60000}, producer: {rate: 10}}
groups:
  billing: {topics: [orders]}
events:
  - {at: 3m, do: change_group, group: billing, state: stopped}
"""


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "stops.yaml").write_text(SCENARIO)
    return tmp_path / "stops.yaml"


def test_json_has_a_line_for_each_poll_then_the_losses_and_never_varies(scenario):
    flags = ("--format", "json", "--interval", "1m", "--until", "25m", "--down", "5m:7m", "--down", "610s:620s")
    result = run("replay", scenario, *flags)
    again = run("replay", scenario, *flags, env={"PYTHONHASHSEED": "random"})  # forks would share one seed
    assert (result.code, result.err, result.out) == (0, "", again.out)
    *polls, last = map(json.loads, result.out.splitlines())
    assert [poll["at"] for poll in polls] == list(range(0, 1501, 60))
    assert [poll["at"] for poll in polls if not poll["metrics"]] == [300, 360]

    metrics = {poll["at"]: Metrics(poll["metrics"]) for poll in polls if poll["metrics"]}
    assert [at for at, each in metrics.items() if each.value("polls_total") == 1] == [0, 420, 660]
    assert (
        metrics[420].value("last_active_timestamp_seconds") == metrics[240].value("last_active_timestamp_seconds") > 0
    )
    (row,), (true,) = last["losses"], last["true_losses"]
    assert (row["start_offset"], row["end_offset"]) == (true["start_offset"], true["end_offset"])
    assert (true["group"], true["cause"], row["certainty"]) == ("billing", "time", "proven")
    assert 180 + 600 <= true["first_at"] <= true["last_at"] <= 1500


def test_the_table_shows_the_warnings_before_the_loss(scenario):
    lines = run("replay", scenario).out.splitlines()
    events = [" ".join(line.split()[1:5]) for line in lines[1:-2]]
    assert events[:2] == ["risk billing orders warning:", "risk billing orders critical:"]
    assert events[2:] == ["true loss billing orders:0", "risk billing orders lost", "ledger billing orders:0 proven:"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--down", "1h"), "--down: '1h' is not FROM:TO"),
        (("--down", "2h:1h"), "does not end after it begins"),
        (("--until", "5000w"), "give a smaller --until"),
    ],
)
def test_a_wrong_time_is_named(flags, message):
    result = run("replay", "shop", *flags)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
