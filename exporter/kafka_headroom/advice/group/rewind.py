"""The group has jumped over records that are still in the log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from kafka_headroom.advice.group.case import Action, Advice, Commands
from kafka_headroom.model.forecast.loss import CHECK_FIRST, Loss, LossCause, Recovery
from kafka_headroom.text.partitions import partitions_text
from kafka_headroom.text.units import plural


def rewinds(losses: Sequence[Loss], commands: Commands) -> Iterator[Advice]:
    """One for each partition, to its earliest range. Those of a topic share their message."""
    by_topic: dict[str, list[Loss]] = defaultdict(list)
    for loss in losses:
        # That is how a record that keeps failing is passed over, and a rewind would stall the group on it again.
        if not (loss.cause is LossCause.SKIPPED and loss.end_offset - loss.start_offset == 1):
            by_topic[loss.topic].append(loss)
    for topic, own in by_topic.items():
        earliest = {loss.partition: loss for loss in sorted(own, key=lambda loss: -loss.start_offset)}
        left = plural(sum(loss.end_offset - (loss.rewind_offset or 0) for loss in own), "offset")
        doubt = f" {CHECK_FIRST}" if any(loss.cause is LossCause.SKIPPED for loss in own) else ""
        if all(loss.cause is None and loss.recovery is Recovery.AWAITED for loss in own):
            doubt = " Its commits were deleted; if that was meant, do nothing."
        if any((loss.rewind_offset or 0) > loss.start_offset for loss in own):
            doubt += " Some of the range has gone since, so raise the topic's retention first if this has to wait."
        message = (
            f"The log still has {left} that the group did not commit, on {partitions_text(earliest)}.{doubt}"
            " To read them, stop the group's consumers and rewind as below. It then reads all later records again too."
        )
        for partition in sorted(earliest):
            yield Advice(Action.REWIND, topic, message, commands.rewind(earliest[partition]))
