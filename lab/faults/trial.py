"""`serve` and Prometheus watch the site, and every scrape is checked while things are done to it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lab.faults.site import AT_RISK, READERS, RECREATED, Site, running_site
from lab.product import PREFIX, Metrics, Server
from lab.prometheus import Prometheus, shipped_rules
from lab.waiting import eventually
from lab.workload import repeatedly

PACED = f'{PREFIX}time_to_loss_seconds{{cause="time", consumergroup=~"{"|".join(READERS)}"}}'
PAGE = f'ALERTS{{severity="critical", consumergroup="{AT_RISK}", alertname="KafkaLagNearRetention"}}'


@dataclass
class Outcome:
    polls_until_fresh: list[int] = field(default_factory=list)  # after each disturbance; the one under way counts
    late: set[str] = field(default_factory=set)  # what was not fresh by the second poll
    dropped_series: set[str] = field(default_factory=set)
    resolved_page: int = 0  # scrapes in which the group at risk would not have paged
    blind_scrapes: int = 0  # with something unknown: the faults were felt
    calm_scrapes: list[float] = field(default_factory=list)  # seconds
    troubled_scrapes: list[float] = field(default_factory=list)
    losses: list[object] = field(default_factory=list)
    false_alerts: list[object] = field(default_factory=list)  # pending ones too
    errors: list[str] = field(default_factory=list)


class Trial:
    def __init__(self, site: Site, server: Server) -> None:
        self.site, self._server, self.outcome = site, server, Outcome()
        self._series = _series(server.get("/metrics"))
        self._doing = ""

    def fault(self, kind: Callable[[int, Callable[[], object]], None], node: int) -> None:
        """It lasts for at least one whole poll."""
        self._disturb(f"{kind.__name__} {node}", lambda: kind(node, lambda: self._server.wait_for_polls(2)))

    def change(self, kind: Callable[[], None]) -> None:
        self._disturb(kind.__name__, kind)

    def scrape(self) -> None:
        doing, began, outcome = self._doing, time.perf_counter(), self.outcome
        text = self._server.get("/metrics")
        (outcome.troubled_scrapes if doing else outcome.calm_scrapes).append(time.perf_counter() - began)
        before, self._series = self._series, _series(text)
        dropped = before - self._series
        if doing == self.site.recreate_topic.__name__:
            dropped = {name for name in dropped if f'topic="{RECREATED}"' not in name}
        if (node := doing.partition(" ")[2]).isdigit():  # a broker that is down tells nothing of its disks
            dropped = {
                name for name in dropped if not (name.startswith(f"{PREFIX}disk_") and f'broker="{node}"' in name)
            }
        outcome.dropped_series |= {f"{name} during {doing or 'calm'}" for name in dropped}
        metrics = _only(text, "time_to_loss_seconds", "unknown")
        left = metrics.value("time_to_loss_seconds", consumergroup=AT_RISK, cause="time")
        outcome.resolved_page += left is None or left > 7200
        outcome.blind_scrapes += any(sample.value for sample in metrics.select("unknown"))

    def _disturb(self, name: str, action: Callable[[], None]) -> None:
        self._doing = name
        action()
        ends = eventually(self.site.ends_if_whole, 180)
        recovered_at = self._server.polls()
        self.outcome.polls_until_fresh.append(
            eventually(lambda: self._poll_if_fresh(ends, recovered_at), 90) - recovered_at
        )
        self._server.wait_for_polls(1)
        self._doing = ""

    def _poll_if_fresh(self, ends: dict[str, int], recovered_at: int) -> int | None:
        metrics = _only(self._server.get("/metrics"), "up", "unknown", "topic_log_end_offset", "polls_total")
        flaws = [f"unknown {sample.labels['kind']}" for sample in metrics.select("unknown") if sample.value]
        flaws += [
            f"old end of {it}" for it in ends if (metrics.value("topic_log_end_offset", topic=it) or 0) < ends[it]
        ]
        flaws += [] if metrics.value("up") else ["down"]
        poll = int(metrics.value("polls_total"))
        if flaws and poll >= recovered_at + 2:
            self.outcome.late.add(f"poll {poll}, {poll - recovered_at} after {self._doing}: {', '.join(flaws)}")
        return None if flaws else poll


@contextmanager
def running_trial(interval: str) -> Iterator[Trial]:
    """The outcome is complete once the block is left."""
    flags = ("--interval", interval, "--timeout", "3s", "--expect-groups", AT_RISK)
    with running_site() as site, Server("serve", "-b", site.bootstrap, *flags) as server:
        with Prometheus({"kafka-headroom": [server.url]}, shipped_rules(wait="2s")) as prometheus:
            eventually(lambda: prometheus.query(PAGE))
            # Before a pair has a pace, its time to loss comes and goes without any fault.
            eventually(lambda: len(prometheus.query(PACED)) == len(READERS), 180)
            trial = Trial(site, server.wait_for_polls(2))
            with repeatedly(trial.scrape, 0.3):
                yield trial
                server.wait_for_polls(6)  # a vanished commit takes five to become a loss
            others = f'ALERTS{{consumergroup!="{AT_RISK}", alertname=~"KafkaLag.*|KafkaRecordsLost|KafkaHeadroomDown"}}'
            # What was unread when the topic was made again did go with it.
            deletion = f'ALERTS{{alertname="KafkaRecordsLost", severity="warning", topic="{RECREATED}"}}'
            query = f"count_over_time({others}[1d]) unless count_over_time({deletion}[1d])"
            trial.outcome.false_alerts += prometheus.query(query)
        losses = server.json("/api/v1/losses")["losses"]
        trial.outcome.losses += [row for row in losses if (row["topic"], row["cause"]) != (RECREATED, "topic_deleted")]
        trial.outcome.errors += [line for line in server.log.splitlines() if _is_a_crash(line)]
        if code := server.stop():
            trial.outcome.errors.append(f"exit code {code}")


def _is_a_crash(line: str) -> bool:
    return "Traceback" in line or "unexpected" in line.lower()


def _series(text: str) -> set[str]:
    """Without those that apply only at times: findings, the worst partition and the `offsets` cause."""
    at_times = (f"{PREFIX}findings", f"{PREFIX}worst_partition")
    names = {line.rpartition(" ")[0] for line in text.splitlines() if line.startswith(PREFIX)}
    return {name for name in names if not name.startswith(at_times) and 'cause="offsets"' not in name}


def _only(text: str, *names: str) -> Metrics:
    """Parsing it all would cost more than serving it."""
    starts = tuple(PREFIX + name for name in names)
    return Metrics("".join(line for line in text.splitlines(keepends=True) if line.startswith(starts)))
