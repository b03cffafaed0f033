import math

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.topics import Change
from kafka_headroom.audit.engine.subjects.values import RETENTION, RETENTION_BYTES
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.forecast.consumer import Cause, Risk
from kafka_headroom.text.units import format_duration, plural


def _on_proposal(change: Change) -> Problems:
    for risk, level in ((Risk.CRITICAL, Level.ERROR), (Risk.WARNING, Level.WARNING)):
        if not (readers := [each for each in change.outcome.squeezed if each.risk is risk]):
            continue
        first, key = readers[0], RETENTION if readers[0].cause is Cause.TIME else RETENTION_BYTES
        message = f"Group {first.group} would have {format_duration(int(first.headroom_seconds))} of headroom"
        if math.isnan(first.time_to_loss_seconds):
            message += ", and its pace is not known; `serve` learns it, and --url then uses it."
        elif math.isinf(first.time_to_loss_seconds):
            message += ". It keeps up, but could not pause for longer."
        else:
            message += f", and at its pace lose records in {format_duration(int(first.time_to_loss_seconds))}."
        if others := len(readers) - 1:
            message += f" It is much the same for {plural(others, 'more group')}."
        yield Problem(message, [key], level=level, subject=change.subject(key))


CHECK = Check(
    name="reader-would-be-critical",
    level=Level.ERROR,
    what=(
        "In `plan`, a lower `retention.ms` or `retention.bytes` deletes nothing that a group has yet to read, but "
        "makes its risk critical. A group whose pace is not known counts as standing still. It is a warning if the "
        "risk would be a warning."
    ),
    why="The change looks harmless, and the page, or the loss, comes minutes after it.",
    fix="Let the group catch up first, or cut by less.",
    bad="A stopped group is 58 minutes behind, and `retention.ms` falls to an hour.",
    good="It falls to a day.",
    on_proposal=_on_proposal,
)
