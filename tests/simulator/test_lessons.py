"""Each built-in scenario's lesson is true, and its fix works."""

import pytest

from kafka_headroom.advice.explain.explanation import explain
from kafka_headroom.advice.subject import Subject
from kafka_headroom.audit.live.view import LiveView
from kafka_headroom.cli.replaying import Replay
from kafka_headroom.config.model import Settings
from kafka_headroom.model.cluster.kafka_settings import DEFAULTS
from kafka_headroom.model.names import NameFilter
from kafka_headroom.model.watch_options import WatchOptions
from kafka_headroom.monitor.monitor import Monitor
from kafka_headroom.simulator.log.rules import SIMULATED, LogRules
from kafka_headroom.simulator.sandbox import SimulatorSandbox
from kafka_headroom.simulator.scenario.file import built_in_names, load_scenario
from kafka_headroom.simulator.simulator import Simulator

HOUR, DAY = 3600, 86400


def played(name, fix=None, at=0):
    simulator = Simulator(load_scenario(name))
    simulator.advance(at)
    if fix:
        SimulatorSandbox(simulator).apply_fix(fix)
    simulator.advance(max(0, simulator.scenario.duration - simulator.elapsed))
    return simulator


@pytest.mark.parametrize("name", built_in_names())
def test_every_note_shows_on_the_page_of_a_topic_with_a_lesson(name):
    simulator = played(name)
    overview = SimulatorSandbox(simulator).overview()
    taught = {lesson.topic for lesson in overview.lessons}
    shown = {line.message for line in overview.timeline if line.topics is None or taught & set(line.topics)}
    assert taught
    assert {event.note for event in simulator.scenario.events if event.note} <= shown


@pytest.mark.parametrize(
    ("name", "topic", "at"),
    [
        ("added-partition", "payments", 5 * HOUR),
        ("expired-offsets", "invoices", 6 * DAY),
        ("late-job", "sales", 4 * DAY + 10 * HOUR),
        ("missed-tombstones", "users", HOUR / 2),
        ("shop", "courier-location", 0.8 * HOUR),
        ("size-limit", "app-logs", 5 * HOUR),
        ("slow-consumer", "clicks", 9 * HOUR),
        ("stopped-consumer", "orders", 20 * HOUR),
    ],
)
def test_a_fix_in_time_prevents_the_loss(name, topic, at):
    def harm(simulator):
        return [each for each in (*simulator.true_losses(), *simulator.missed_tombstones()) if each.topic == topic]

    assert harm(played(name))
    assert not harm(played(name, topic, at))


def reasons(simulator, topic):
    snapshot = Monitor(simulator, WatchOptions(one_shot=True)).poll()
    subject = Subject.named(topic, simulator, snapshot, LiveView(lambda _: simulator).of(snapshot), NameFilter())
    return [
        reason.name
        for reason in explain(subject).reasons
        if not (reason.by_design or "This is normal" in reason.remedy)
    ]


@pytest.mark.parametrize(
    ("topic", "reason"),
    [
        ("open-segment", "active-segment"),
        ("dirty-ratio", "dirty-ratio"),
        ("kept-tombstones", "tombstones-retained"),
        ("keyless", "keyless-records"),
        ("unique-keys", "unique-keys"),
        ("slow-cleaner", "cleaner-stalled"),
    ],
)
def test_each_reason_for_not_compacting_goes_with_its_fix(topic, reason):
    simulator = Simulator(load_scenario("not-compacting"))
    assert reasons(simulator, topic) == [reason]
    SimulatorSandbox(simulator).apply_fix(topic)
    simulator.advance(600)
    assert reasons(simulator, topic) == []


@pytest.mark.parametrize("topic", ["unique-keys", "slow-cleaner"])
def test_the_log_that_is_drawn_shrinks_soon_after_its_fix(topic):
    simulator = Simulator(load_scenario("not-compacting"))
    sandbox = SimulatorSandbox(simulator)
    before = sum(segment.size_bytes for segment in sandbox.logs(topic)[0].segments)
    sandbox.apply_fix(topic)
    simulator.advance(600)
    assert sum(segment.size_bytes for segment in sandbox.logs(topic)[0].segments) < 0.75 * before


def test_a_tombstone_goes_after_its_day():
    simulator = played("tombstone", "letters", 180)
    simulator.advance(60)
    (log,) = SimulatorSandbox(simulator).logs("letters")
    assert "A" not in {record.key for segment in log.segments for record in segment.spelled}


@pytest.mark.parametrize(
    ("name", "interval", "row"),
    [
        ("added-partition", "5m", (2, "skipped")),
        ("lost-tail", "2m", (0, "truncated")),
        ("late-job", "20m", (0, "time")),
    ],
)
def test_the_ledger_has_the_loss_that_the_lesson_promises(name, interval, row):
    replay = Replay(load_scenario(name), Settings(interval=interval))
    list(replay.polls())
    assert {(loss.partition, loss.cause) for loss in replay.store.losses()} == {row}


def test_the_settings_called_simulated_are_those_that_the_log_reads():
    read = set()

    class Watched(dict):
        def __getitem__(self, key):
            read.add(key)
            return super().__getitem__(key)

        def get(self, key, default=None):
            read.add(key)
            return super().get(key, default)

    LogRules.of(Watched(DEFAULTS | {"cleanup.policy": "compact,delete", "remote.storage.enable": "true"}))
    assert read & {*DEFAULTS, *SIMULATED} == SIMULATED
