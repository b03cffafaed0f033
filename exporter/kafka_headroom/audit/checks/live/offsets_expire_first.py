from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.audit.live import LiveCluster, LiveTopic
from kafka_headroom.model.forecast.consumer import Cause, State
from kafka_headroom.text.units import DAY, format_duration, plural


def _on_live(settings: Settings, topic: LiveTopic, cluster: LiveCluster) -> Problems:
    for reader in topic.readers_at_risk:
        if reader.state is not State.STOPPED or not reader.lag_offsets or Cause.OFFSETS not in reader.causes:
            continue
        left = reader.causes[Cause.OFFSETS].headroom_seconds
        of_data = (
            reader.causes[cause].headroom_seconds for cause in (Cause.TIME, Cause.SIZE) if cause in reader.causes
        )
        if left <= DAY and not any(seconds <= left for seconds in of_data):
            when = f"in {format_duration(left)}" if left > 0 else "at any moment"
            unread = plural(reader.lag_offsets, "offset")
            message = f"The commits of group {reader.group} can expire {when}, with {unread} unread."
            yield Problem(message, subject=reader.group)


CHECK = Check(
    name="offsets-expire-first",
    level=Level.WARNING,
    what=(
        "A group without members has unread records, and its commits can expire within 24 hours, before those "
        "records do."
    ),
    why=(
        "When the group returns it has no position, and by default it skips to the end. The records are still "
        "there, but it never reads them."
    ),
    fix=(
        "Start the group, or save its offsets with `kafka-consumer-groups --describe`. "
        "`offsets.retention.minutes` on the brokers sets the limit."
    ),
    bad="Data is kept for 30d, commits for 7d, and the group stopped over 6d ago.",
    good="The group stopped an hour ago.",
    on_live=_on_live,
)
