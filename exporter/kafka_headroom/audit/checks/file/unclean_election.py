from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import REPLICAS
from kafka_headroom.model.audit.finding import Level

_UNCLEAN = "unclean.leader.election.enable"


def _on_settings(settings: Settings) -> Problems:
    if settings.is_on(_UNCLEAN) and not (settings.knows(REPLICAS) and settings.number(REPLICAS) == 1):
        yield Problem("A replica that is missing records may become the leader.", [_UNCLEAN], {_UNCLEAN: "false"})


CHECK = Check(
    name="unclean-election",
    level=Level.WARNING,
    what="`unclean.leader.election.enable` is on, and the topic has more than one replica.",
    why=(
        "A replica that is behind can become the leader. Acknowledged records are then lost, and their offsets "
        "are used again."
    ),
    fix="Turn it off, unless being available matters more than the data.",
    bad="replicas=3 unclean.leader.election.enable=true",
    good="replicas=3 unclean.leader.election.enable=false",
    on_settings=_on_settings,
)
