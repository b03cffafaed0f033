import pytest

from benchmarks.faults.trial import running_trial

pytestmark = pytest.mark.timeout(600)


@pytest.fixture(scope="module")
def outcome():
    with running_trial("2s") as trial:
        site = trial.site
        trial.fault(site.kill, 2)
        trial.fault(site.freeze, 3)
        for change in (site.move_leaders, site.add_partitions, site.recreate_topic):
            trial.change(change)
    return trial.outcome


def of_topics(series):
    return {name for name in series if name.startswith("kafka_headroom_topic_")}


def test_faults_and_changes_under_live_traffic_invent_nothing_and_drop_no_pair(outcome):
    assert outcome.blind_scrapes > 0
    assert (outcome.errors, outcome.losses, outcome.false_alerts) == ([], [], [])
    assert (outcome.dropped_series - of_topics(outcome.dropped_series), outcome.resolved_page) == (set(), 0)
    assert outcome.late == set()


@pytest.mark.xfail(strict=True, reason="a topic's sums are absent while one of its partitions is unreadable")
def test_no_series_of_a_topic_is_dropped(outcome):
    assert of_topics(outcome.dropped_series) == set()
