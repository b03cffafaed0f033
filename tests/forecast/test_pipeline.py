"""The forecast's rules on a few numbers, with no cluster. The window is 1,000 seconds."""

import math
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from kafka_headroom.forecast.results import focus_of
from kafka_headroom.model.forecast.consumer import Cause, Risk, State
from tests.forecast.observations import Forecasts, observation


def test_a_reader_at_half_speed_has_twice_its_headroom():
    forecasts = Forecasts()
    for now in range(0, 301, 30):
        pair = forecasts.after(now, 0, 600 + now // 2, 1000 + now, age=400 + now / 2)
    deadline = pair.causes[Cause.TIME]
    assert (pair.state, deadline.headroom_seconds, deadline.time_to_loss_seconds) == (State.FALLING_BEHIND, 450, 900)


def test_a_reader_that_holds_its_ground_never_loses():
    forecasts = Forecasts()
    for now in range(0, 301, 30):
        pair = forecasts.after(now, 0, 600 + now, 1000 + now, age=400)
    assert (pair.state, pair.risk, pair.causes[Cause.TIME].time_to_loss_seconds) == (
        State.KEEPING_UP,
        Risk.OK,
        math.inf,
    )


def test_a_commit_that_is_not_answered_counts_down_and_is_not_ok():
    forecasts = Forecasts()
    assert forecasts.after(0, 0, 900, 1000, age=100, members=False).risk is Risk.OK
    pair = forecasts.after(60, 0, -1, 1060, members=False)
    assert (pair.risk, pair.stale, pair.causes[Cause.TIME].headroom_seconds) == (Risk.UNKNOWN, True, 840)


def test_a_stopped_groups_loss_is_proven_and_its_reset_is_a_second_row():
    forecasts = Forecasts()
    forecasts.after(0, 0, 100, 1090, age=990, members=False)
    assert forecasts.after(30, 150, 100, 1120, age=970, members=False).risk is Risk.LOST
    forecasts.after(60, 150, 1150, 1150)
    assert list(forecasts.losses.values()) == [(100, 150, "proven", "time"), (150, 1150, "suspected", "skipped")]


@pytest.mark.parametrize(("commit", "left_behind"), [(500, True), (-1, False)])
def test_only_a_group_that_answers_can_leave_a_topic(commit, left_behind):
    forecasts = Forecasts()
    forecasts.after(0, 0, 500, 1000, age=500)
    forecasts.after(30, 0, 500, 1030, age=530, assigned=0)
    pair = forecasts.after(400, 0, commit, 1400, age=900, assigned=0)
    assert (pair.left_behind, pair.last_active) == (left_behind, None if left_behind else 0)


def arrays_in(value):
    if isinstance(value, np.ndarray):
        yield value
    elif is_dataclass(value) and type(value).__module__.rpartition(".")[2] in ("observation", "focus"):
        for each in fields(value):
            yield from arrays_in(getattr(value, each.name))


def test_what_collect_and_forecast_give_each_other_cannot_be_written():
    arrays = [*arrays_in(observation(0, 0, 5, 9)), *arrays_in(focus_of(Forecasts().history, None))]
    assert len(arrays) > 50
    assert not any(array.flags.writeable for array in arrays)
