from lab.kills import measure


def test_kill_9_while_records_are_being_lost_forgets_and_doubles_nothing(traffic):
    outcome = measure(traffic, kills=4)
    assert (outcome.forgotten, outcome.overlapping, outcome.inexact) == ([], [], [])
    assert outcome.rows >= 12
