import pytest

from lab.faults.trial import running_trial

pytestmark = pytest.mark.timeout(600)


def test_faults_and_changes_under_live_traffic_invent_nothing_and_drop_no_series():
    with running_trial("2s") as trial:
        site = trial.site
        trial.fault(site.kill, 2)
        trial.fault(site.freeze, 3)
        for change in (site.move_leaders, site.add_partitions, site.recreate_topic):
            trial.change(change)
    outcome = trial.outcome
    assert outcome.blind_scrapes > 0
    assert (outcome.errors, outcome.losses, outcome.false_alerts) == ([], [], [])
    assert (outcome.dropped_series, outcome.resolved_page) == (set(), 0)
    assert outcome.late == set()
