import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import MINUTE_MS, RETENTION, YEAR_MS, shown
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.text.units import DAY


def meant_retention(milliseconds: float) -> tuple[int, str] | None:
    """The value and the unit that a suspect one was probably meant in."""
    if not 0 < milliseconds < math.inf:
        return None
    written = int(milliseconds)
    if written < MINUTE_MS or (written % DAY == 0 and written <= 366 * DAY and written % MINUTE_MS):
        return written * 1000, "seconds"
    if written <= 101 * YEAR_MS:
        return None
    return (written // 10**6, "nanoseconds") if written % (10**6 * MINUTE_MS) == 0 else (-1, "")


def _on_settings(settings: Settings) -> Problems:
    if settings.deletes and (meant := meant_retention(settings.limit(RETENTION))):
        value, unit = meant
        advice = (
            f"Read as {unit} it is {shown(RETENTION, value)}: write {value}." if unit else "For no limit, write -1."
        )
        message = f"{RETENTION} is {settings.number(RETENTION)}, which is {settings.shown(RETENTION)}. {advice}"
        yield Problem(message, [RETENTION], {RETENTION: str(value)})


CHECK = Check(
    name="suspect-time-unit",
    level=Level.WARNING,
    what=(
        "`retention.ms` is under a minute, looks like 1 to 366 days counted in seconds, or is over 101 years "
        "without meaning no limit."
    ),
    why=(
        "Seconds taken as milliseconds delete data a thousand times too soon. Nanoseconds keep it until the disks"
        " are full."
    ),
    fix="Write the time in milliseconds, or -1 for no limit.",
    bad="retention.ms=604800",
    good="retention.ms=604800000",
    on_settings=_on_settings,
)
