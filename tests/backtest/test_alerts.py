"""The backtest's alerts fire exactly when Prometheus fires those of rules/."""

import json
from collections import defaultdict

from kafka_headroom.cli.replaying import ZERO, Replay
from kafka_headroom.config.model import Settings
from lab.backtest.alerts import EXPRESSIONS, RULES, shipped
from lab.backtest.drawing import draw, scenario_of
from lab.backtest.families import FAMILIES
from lab.backtest.field import FIELD_FAMILIES
from lab.backtest.prometheus import EVALUATION_SECONDS, Scrape
from lab.backtest.run import Site
from lab.programs import program
from lab.prometheus import promtool

INTERVAL = 2 * EVALUATION_SECONDS
SITE = Site(watched=4, outages=((1.6, 0.4),))
CHOSEN = (
    *("stopped", "tombstones: stopped", "size: slow", "keeps losing, earliest", "keeps losing, latest"),
    *("nightly job", "restarted in time", "restarted too late", "replay"),
)


def input_series(scrapes):
    """In promtool's notation, and on its clock, which starts at 0."""
    values = defaultdict(dict)
    for step, text in enumerate(scrapes):
        for line in text.splitlines():
            if line.startswith("kafka_headroom"):
                series, value = line.rsplit(" ", 1)
                is_a_time = series.partition("{")[0].endswith("_timestamp_seconds")
                values[series][step] = str(float(value) - ZERO) if is_a_time else value
    for series, known in values.items():
        steps = (known.get(step, "stale" if step - 1 in known else "_") for step in range(len(scrapes)))
        yield {"series": series, "values": " ".join(steps)}


def expectation(alerts, at):
    counts = defaultdict(int)
    for alert in alerts:
        for firing in alert.firings:
            labels = f'alertname="{alert.name}",severity="{alert.severity}",consumergroup="{firing.series.group}"'
            counts[labels] += firing.start <= at < firing.end
    firing = f'ALERTS{{alertstate="firing",alertname=~"{"|".join(alert.name for alert in alerts)}"}}'
    return {
        "expr": f"count by (alertname, severity, consumergroup) ({firing})",
        "eval_time": f"{at}s",
        "exp_samples": [{"labels": f"{{{labels}}}", "value": count} for labels, count in counts.items() if count],
    }


def test_each_evaluation_agrees_with_promtool(tmp_path):
    program("promtool")  # first, so that `make check` leaves the test out before it has played anything
    families = [family for family in (*FAMILIES, *FIELD_FAMILIES) if family.name in CHOSEN]
    runs = {name: run for name, (_, run) in draw(seed=7, window=3600, each=1, families=families).items()}
    assert len(runs) == len(CHOSEN)
    replay = Replay(scenario_of(runs, 3600, SITE), Settings.model_construct(interval=INTERVAL, down=SITE.down(3600)))
    alerts, scrapes = {key: shipped(*key) for key in EXPRESSIONS}, []
    for poll in replay.polls():
        scrapes.append(poll.metrics)
        firing = {key: alert.firing.keys() for key, alert in alerts.items()}
        for key, alert in alerts.items():
            holds = EXPRESSIONS[key](Scrape(poll.metrics, ZERO + poll.at), firing)
            alert.evaluate(holds, poll.at, poll.at + INTERVAL)
    assert all(alert.firings for alert in alerts.values())

    checks = [expectation(alerts.values(), at) for at in range(0, int(replay.until), EVALUATION_SECONDS)]
    test = {"interval": f"{INTERVAL}s", "input_series": list(input_series(scrapes)), "promql_expr_test": checks}
    file = {"rule_files": [str(RULES)], "evaluation_interval": f"{EVALUATION_SECONDS}s", "tests": [test]}
    (tmp_path / "test.yml").write_text(json.dumps(file))
    assert "SUCCESS" in promtool("test", "rules", tmp_path / "test.yml")
