"""What the exporter says, poll by poll, in each built-in scenario and a slice of the backtest.

`make golden` rewrites the files. A commit that changes one names the result that it corrects.
"""

import hashlib
import io
import logging
from pathlib import Path

from kafka_headroom.cli.replaying import ZERO, Replay
from kafka_headroom.config.model import Settings
from kafka_headroom.report.json_text import to_json
from kafka_headroom.report.replay import Timeline
from kafka_headroom.report.status_json import status_json
from kafka_headroom.report.terminal import console
from kafka_headroom.simulator.scenario.file import built_in_names, load_scenario
from lab.backtest.drawing import draw, scenario_of
from lab.backtest.families import FAMILIES

GOLDEN = Path(__file__).with_name("golden")
NAMES = [*built_in_names(), "faults", "backtest"]
MOST_POLLS = 200
DIGESTS_IN_A_LINE = 10


def replay_of(name):
    if name == "backtest":
        runs = {name: run for name, (_, run) in draw(seed=3, window=3600, each=1, families=FAMILIES).items()}
        return Replay(scenario_of(runs, 3600), Settings.model_construct(interval=60))
    if name == "faults":
        settings = Settings.model_construct(down=((1500, 1600), (3300, 3500), (7000, 7400)), compat=("kafka-exporter",))
        return Replay(load_scenario(Path(__file__).with_name("faults.yaml")), settings)
    scenario = load_scenario(name)
    return Replay(scenario, Settings.model_construct(interval=max(10, scenario.duration // MOST_POLLS)))


def recording(name):
    """The timeline, the ledger's ids, the requests sent, and a digest of each poll's metrics and status."""
    replay, timeline, digests, text = replay_of(name), Timeline(), [], io.StringIO()
    for poll in replay.polls():
        timeline.add_poll(poll.at, poll.snapshot)
        series = sorted(line for line in poll.metrics.splitlines() if "#" not in line and "build_info" not in line)
        requests = [line for line in series if "requests_total" in line]
        status = to_json(status_json(poll.snapshot)) if poll.snapshot else ""
        said = status + "\n".join(line for line in series if line not in requests)
        digests.append((poll.at, hashlib.sha256(said.encode()).hexdigest()[:6]))
    losses = replay.store.losses()
    timeline.print(console(text), ZERO, losses, replay.true_losses(), replay.missed_tombstones())
    print("", *sorted(loss.id for loss in losses), *requests, "", sep="\n", file=text)
    for first in range(0, len(digests), DIGESTS_IN_A_LINE):
        line = digests[first : first + DIGESTS_IN_A_LINE]
        print(f"{line[0][0]:g}s", *(digest for _, digest in line), file=text)
    return "".join(line.rstrip() + "\n" for line in text.getvalue().splitlines())


if __name__ == "__main__":
    logging.disable()
    for name in NAMES:
        (GOLDEN / f"{name}.txt").write_text(recording(name))
