"""Both players take each step of their scripts, and must then agree on refusals, logs and replies."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kafka_headroom.model.cluster.protocol import EARLIEST, LATEST, MAX_TIMESTAMP
from lab.differential.canaries import Canaries
from lab.differential.players import Log, RealPlayer, SimulatedPlayer
from lab.differential.scripts import Script, Step
from lab.kafka import Kafka
from lab.traffic import unique

SIDE_BY_SIDE = 125  # few enough that a batch ends well inside the scripts' half hour of slack


@dataclass
class Outcome:
    mismatches: list[str] = field(default_factory=list)
    seen: Counter[str] = field(default_factory=Counter)  # what was compared, and what happened on both sides


class Match:
    def __init__(self, kafka: Kafka, seeds: Sequence[int], rounds: int, outcome: Outcome) -> None:
        prefix, began_ms = unique("script"), round(time.time() * 1000)
        scripts = {f"{prefix}-seed-{seed}": Script(seed, began_ms) for seed in seeds}
        self.first_configs = {topic: script.first_config for topic, script in scripts.items()}
        self.scripts = {topic: list(script.steps(rounds)) for topic, script in scripts.items()}
        self.agreeing = list(self.scripts)
        self.outcome = outcome
        self.step_count = len(self.scripts[self.agreeing[0]])
        self.real, self.simulated = RealPlayer(kafka), SimulatedPlayer()
        self.canaries = Canaries(self.real, waits=self.step_count)
        self.logs: dict[str, Log] = {topic: [(0, 0, [])] for topic in self.scripts}

    def play(self) -> None:
        for player in (self.real, self.simulated):
            player.create(self.first_configs)
        for number in range(self.step_count):
            steps = {topic: self.scripts[topic][number] for topic in self.agreeing}
            differences = self.act(steps) | self.compare_logs(steps) | self.compare_replies(steps)
            for topic, difference in differences.items():
                self.agreeing.remove(topic)
                self.outcome.mismatches.append(f"{topic}, step {number}: {steps[topic]}\n{difference}")
            if not self.agreeing:
                break
        self.real.drop([*self.scripts, self.canaries.expiring, self.canaries.compacted])

    def act(self, steps: dict[str, Step]) -> dict[str, str]:
        configs = {topic: step.config for topic, step in steps.items() if step.config}
        records = {topic: step.records for topic, step in steps.items()}
        cuts = {topic: self.cut(topic, step.delete_share) for topic, step in steps.items() if step.delete_share}
        refusals = []
        self.simulated.catch_up()
        for player in (self.real, self.simulated):
            if configs:
                player.alter(configs)
            refusals.append(player.write(records) | {(topic, "DeleteRecords") for topic in player.delete_records(cuts)})
        self.simulated.catch_up()
        if configs or cuts:
            self.canaries.wait()
        self.outcome.seen["requests refused"] += len(refusals[0])
        return {topic: f"  only one side refused {what}" for topic, what in refusals[0] ^ refusals[1]}

    def cut(self, topic: str, share: float) -> int:
        log = self.simulated.simulator.partition(topic).log
        return log.start + int(share * (log.end - log.start))

    def compare_logs(self, steps: dict[str, Step]) -> dict[str, str]:
        differences = {}
        for topic in steps:
            before, real, simulated = self.logs[topic], self.real.log(topic), self.simulated.log(topic)
            if real != simulated:
                differences[topic] = f"  before    {before}\n  real      {real}\n  simulated {simulated}"
                continue
            self.logs[topic] = after = simulated
            gone = {offset for *_, offsets in before for offset in offsets} - {o for *_, kept in after for o in kept}
            self.outcome.seen.update(
                {
                    "logs compared": 1,
                    "segments rolled": sum(base > before[-1][0] for base, *_ in after),
                    "records deleted": sum(offset < after[0][0] for offset in gone),
                    "records compacted away": sum(offset >= after[0][0] for offset in gone),
                }
            )
        return differences

    def compare_replies(self, steps: dict[str, Step]) -> dict[str, str]:
        questions = {topic: [EARLIEST, LATEST, MAX_TIMESTAMP, *step.times_ms] for topic, step in steps.items()}
        differences: dict[str, str] = {}
        newest: dict[str, int] = {}
        for column in zip(*questions.values(), strict=True):
            asked = dict(zip(questions, column, strict=True))
            real, simulated = self.real.offsets(asked), self.simulated.offsets(asked)
            for topic, time_ms in asked.items():
                if time_ms == MAX_TIMESTAMP:
                    newest[topic] = real[topic][1]
                self.outcome.seen["ListOffsets replies"] += 1
                self.outcome.seen["misleading -1 replies"] += real[topic][0] < 0 <= time_ms <= newest.get(topic, -1)
                if real[topic] != simulated[topic]:
                    told = f"  ListOffsets {time_ms}: real {real[topic]}, simulated {simulated[topic]}"
                    differences[topic] = (
                        f"{told}\n  real      {self.real.log(topic)}\n  simulated {self.simulated.log(topic)}"
                    )
        return differences


def compare(kafka: Kafka, seeds: Sequence[int], rounds: int) -> Outcome:
    outcome = Outcome()
    for first in range(0, len(seeds), SIDE_BY_SIDE):
        Match(kafka, seeds[first : first + SIDE_BY_SIDE], rounds, outcome).play()
    return outcome
