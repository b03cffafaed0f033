"""Nobody reads the topic, or some of its partitions."""

import math
from collections.abc import Iterator

from kafka_headroom.advice.group.case import Action, Advice, Case
from kafka_headroom.model.forecast.consumer import Cause, Doubt
from kafka_headroom.text.partitions import partitions_text
from kafka_headroom.text.units import format_duration, plural


def start_consumers(case: Case) -> Iterator[Advice]:
    consumer = case.consumer
    if consumer.why_unknown is Doubt.EXPIRED:
        yield case.advice(
            Action.START_CONSUMERS,
            "Its commits have expired, so with auto.offset.reset=latest, the default, it would skip what is unread.",
            "Rewind it or set earliest, and only then start the consumers.",
        )
        return
    if not (case.at_risk or (consumer.lag_offsets and case.loss_in_sight)):
        return
    if case.external:
        yield case.advice(Action.START_CONSUMERS, f"Its position does not move{_backlog(case)}.", "Start the reader.")
        return
    who = "The group runs, but no member reads this topic" if consumer.left_behind else "No consumer reads this topic"
    facts = f"{who}{_backlog(case)}."
    if overtaken := case.overtaken:
        yield case.advice(
            Action.START_CONSUMERS,
            facts,
            f"Its commit is gone from the log on {partitions_text(overtaken)}, so with auto.offset.reset=latest, the",
            "default, it would also skip what is left there. Move it to the first record that is left, as below, and",
            "then start the consumers.",
            command=case.commands.to_earliest(consumer.topic, overtaken),
        )
    elif consumer.cause is Cause.OFFSETS and case.at_risk:
        left = consumer.causes[Cause.OFFSETS].headroom_seconds
        yield case.advice(
            Action.START_CONSUMERS,
            facts,
            f"Its commits can expire {f'in {format_duration(int(left))}' if left >= 1 else 'at any moment'}.",
            "Start the consumers. If that has to wait, save the commits as below; --from-file restores them.",
            command=case.commands.save_commits(),
        )
    else:
        yield case.advice(Action.START_CONSUMERS, facts, "Start the consumers; they go on from their commits.")


def unheld_partitions(case: Case) -> Iterator[Advice]:
    waiting = [each for each in case.partitions if each.lag_offsets and each.stalled is not False]
    if not any(each.member for each in case.partitions):
        if case.seems_to_have_left:
            yield case.advice(
                Action.START_CONSUMERS,
                f"No member holds this topic{_backlog(case)}.",
                "Unless its consumers are just restarting, or assign partitions themselves, start them.",
            )
    elif unheld := [each.partition for each in waiting if not each.member]:
        yield case.advice(
            Action.START_CONSUMERS,
            f"No member holds {partitions_text(unheld)}, where records are waiting.",
            "Start the consumer that is missing, or restart one so that the group rebalances.",
        )


def _backlog(case: Case) -> str:
    offsets, seconds = case.consumer.lag_offsets, case.consumer.lag_seconds
    if not offsets:
        return ""
    age = f", the oldest for {format_duration(int(seconds))}" if math.isfinite(seconds) else ""
    return f", and {plural(offsets, 'offset')} {'is' if offsets == 1 else 'are'} waiting{age}"
