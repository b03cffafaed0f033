from kafka_headroom.kafka.requests.share_progress import ShareProgress

KEY = ("jobs", 0)


def position(progress, start, lag, end, lag_after):
    (found,) = progress.positions({KEY: (start, lag)}, {0: end}, {KEY: (start, lag_after)})
    return found


def test_a_stopped_group_does_not_seem_to_move_while_its_log_grows():
    progress = ShareProgress()
    assert position(progress, start=10, lag=6, end=20, lag_after=6) == 14
    assert position(progress, start=10, lag=50, end=67, lag_after=58) == 14
    assert position(progress, start=30, lag=50, end=99, lag_after=70) == 30


def test_without_a_lag_or_an_end_the_start_offset_stands():
    assert position(ShareProgress(), start=10, lag=-1, end=20, lag_after=-1) == 10
    assert position(ShareProgress(), start=10, lag=6, end=-1, lag_after=6) == 10
