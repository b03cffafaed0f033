"""When the machine's clock is set back, the forecast's moments move with it, so that spans of time stay true."""

from kafka_headroom.forecast.history import History


def move_moments(history: History, seconds: float) -> None:
    """Records' timestamps stay, since other clocks gave them."""
    activity, samples, rhythm = history.pair_activity, history.pair_samples, history.rhythm
    for moments in (
        *(history.sightings.first_seen, history.sightings.observed_at, history.departures.departed_at),
        *(activity.last_active, activity.assigned_at, activity.woke_at, activity.began_at),
        *(activity.committed_at, activity.committed_after),
        *(history.commit_activity.waiting_since, history.commit_activity.committed_after),
        *(samples.time, samples.resumed_at, samples.moving_since, samples.lost_at, samples.rewound_at),
        *(rhythm.kept_until, rhythm.paused_at, rhythm.paused_before, rhythm.back_at),
        *(history.usual_windows.seen_at, history.usual_windows.written_at, history.tombstone_windows.raised_at),
        *(history.deadlines.as_of, history.deadlines.cut_at, history.risks.at_risk_since),
        *(history.rates.sample_time, history.rates.current_at),
    ):
        moments[:] += seconds
