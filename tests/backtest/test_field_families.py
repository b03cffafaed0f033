"""The families themselves, on the simulator alone. How the alerts do on them is the benchmark's to say."""

import pytest

from kafka_headroom.cli.replaying import ZERO
from kafka_headroom.simulator.scenario.file import load_scenario
from kafka_headroom.simulator.simulator import Simulator
from lab.backtest.drawing import draw, scenario_file, scenario_of
from lab.backtest.field import FIELD_FAMILIES
from lab.backtest.field.outages import AWAY

WINDOW = 6 * 3600
RUNS = draw(seed=7, window=WINDOW, each=1, families=FIELD_FAMILIES)


def true_losses(scenario):
    simulator = Simulator(scenario, ZERO)
    simulator.advance(scenario.duration)
    return simulator.true_losses()


def test_each_family_has_a_run_with_a_name_of_its_own():
    assert len(RUNS) == len(FIELD_FAMILIES)


@pytest.mark.parametrize("name", RUNS)
def test_a_run_loses_if_its_family_means_it_to_and_its_file_loses_the_same(name, tmp_path):
    family, run = RUNS[name]
    lost = true_losses(scenario_of({name: run}, WINDOW, family.site))
    assert bool(lost) == family.loses
    assert all(loss.first_at > ZERO for loss in lost)
    (tmp_path / "run.yaml").write_text(scenario_file(name, run, family.site, 30))
    assert true_losses(load_scenario(tmp_path / "run.yaml")) == lost


def test_a_file_names_the_outages_to_replay_it_with():
    _, run = RUNS["exporter-away-healthy-0"]
    first_line = scenario_file("run", run, AWAY, 30).splitlines()[0]
    assert first_line == "# kafka-headroom replay FILE --interval 30s --down 17280s:47520s"
