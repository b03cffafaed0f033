"""A simulated cluster that is also its own first client."""

import time

from kafka_headroom.simulator.client import SimulatorClient
from kafka_headroom.simulator.scenario.model import Scenario
from kafka_headroom.simulator.stage import Stage


class Simulator(Stage, SimulatorClient):
    """`start` is the epoch time of the scenario's second 0, where the clock stands at first; by default now."""

    def __init__(self, scenario: Scenario, start: float | None = None) -> None:
        Stage.__init__(self, scenario, time.time() if start is None else start)
        SimulatorClient.__init__(self, self)

    def connect(self) -> SimulatorClient:
        return SimulatorClient(self)
