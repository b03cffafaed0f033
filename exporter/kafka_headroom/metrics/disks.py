"""The series of each log directory."""

from collections.abc import Iterator

from kafka_headroom.metrics import families
from kafka_headroom.metrics.series import labels, small_family
from kafka_headroom.model.forecast.snapshot import Snapshot


def disk_series(snapshot: Snapshot) -> Iterator[str]:
    survey = snapshot.survey
    log_dirs = survey.replica_sizes.log_dirs if survey and survey.replica_sizes else ()
    told = {labels(broker=str(each.broker), log_dir=each.path): each for each in log_dirs if each.total_bytes > 0}
    yield small_family(families.DISK_TOTAL, {name: each.total_bytes for name, each in told.items()})
    yield small_family(families.DISK_USABLE, {name: each.usable_bytes for name, each in told.items()})
