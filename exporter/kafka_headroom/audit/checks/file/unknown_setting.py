from difflib import get_close_matches
from functools import lru_cache

from kafka_headroom.audit.engine.check import Check, Problem, Problems
from kafka_headroom.audit.engine.subjects.settings import Settings
from kafka_headroom.audit.engine.subjects.values import COUNTS, DISKLESS
from kafka_headroom.model.audit.finding import Level
from kafka_headroom.model.cluster.kafka_settings import SETTINGS, TOPIC_KEY_OF, VENDOR_PREFIXES, as_topic_value

_OTHER_BROKER_KEYS = (
    *("log.", "num.", "default.replication.", "auto.create.topics.", "auto.leader.", "delete.topic.", "offsets."),
    *("broker.", "node.id", "process.roles", "controller.", "controlled.", "inter.broker.", "zookeeper."),
    *("listeners", "listener.", "advertised.", "socket.", "replica.fetch", "replica.lag.", "replica.selector."),
    *("transaction.state.", "transaction.max.", "transactional.id.expiration.", "leader.imbalance."),
    *("group.initial.", "group.min.", "group.max.", "remote.log.manager.", "remote.log.storage."),
)
_REDPANDA_KEYS = (
    *("retention.local.target.", "initial.retention.local.target.", "write.caching", "flush.bytes"),
    *("compaction.strategy", "replication.factor"),
)


def _on_settings(settings: Settings) -> Problems:
    if settings.live:
        return
    version = settings.scope.kafka_version
    for key, text in settings.own.items():
        if key in SETTINGS:
            since = SETTINGS[key].since
            if version and version < since:
                message = (
                    f"{key} came with Kafka {since[0]}.{since[1]}, and the cluster runs {version[0]}.{version[1]}."
                )
                yield Problem(message, [key], {key: None})
        elif settings.redpanda and key.startswith(_REDPANDA_KEYS):
            continue
        elif not (key in (*COUNTS, *DISKLESS, *settings.scope.rule.extra_settings) or key.startswith(VENDOR_PREFIXES)):
            yield _unknown(key, text)


def _unknown(key: str, text: str | None) -> Problem:
    if right := TOPIC_KEY_OF.get(key):
        fix = {key: None, right: as_topic_value(key, text)} if text else {}
        return Problem(f"{key} is a broker's setting; on a topic it is {right}.", [key], fix)
    if right := _look_alike(key):
        fix = {key: None, right: text} if text else {}
        return Problem(f"Kafka has no setting {key}; did you mean {right}?", [key], fix)
    if key.startswith(_OTHER_BROKER_KEYS):
        return Problem(f"{key} is a broker's setting, which a topic cannot have.", [key], {key: None})
    return Problem(f"Apache Kafka has no topic setting {key}.", [key], level=Level.WARNING)


@lru_cache(maxsize=1024)
def _look_alike(key: str) -> str | None:
    return next(iter(get_close_matches(key.lower().replace("_", "."), SETTINGS, n=1, cutoff=0.9)), None)


CHECK = Check(
    name="unknown-setting",
    level=Level.ERROR,
    what=(
        "A topic sets a key that Kafka does not have. It is an error if the key is a broker's, is 90% like a "
        "known key or is newer than the declared version, and a warning otherwise. Keys under `confluent.` and "
        "`redpanda.`, Redpanda's own on a Redpanda topic, and those in `extra_settings` pass."
    ),
    why="Apache Kafka refuses the whole request over one key that it does not know.",
    fix="Use the topic's name for the setting. If your vendor adds this key, list it in `extra_settings`.",
    bad="log.retention.minutes=60",
    good="retention.ms=3600000",
    on_settings=_on_settings,
)
