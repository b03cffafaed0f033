"""Signs that a line declares or shapes topics, whatever the format of its file."""

import re
from collections.abc import Iterable

from kafka_headroom.audit.sources.doubts.commands import is_unread_command, may_have_commands
from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, HCL_SUFFIXES
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import DATA_KEYS
from kafka_headroom.model.cluster.kafka_settings import SETTINGS

WORDS = ("retention", "partitions", "cleanup", "kafka-topics", "kafka-configs")  # most marks hold one

# Only Kafka has these, so they need no other sign.
_KAFKA_KEY = re.compile(r"(?i)retention[._-]?(?:ms|bytes)$|cleanup[._]policy$|^log\.retention\.(?:minutes|hours)$")
_LIMIT_KEY = re.compile(r"(?i)retention(?![._-]?check)|cleanup[._-]?policy")
_LIFETIME_KEY = re.compile(r"(?i)ttl|(?:keep|ttl)[._-]?(?:ms|seconds|minutes|hours|days)")
_COUNT_KEY = re.compile(r"(?i)partitions$|partitions?[._-]?(?:count|num)")
_REPLICAS_KEY = re.compile(r"(?i)replica")
_TOPICS_KEY = re.compile(r"(?i)topics?(?:[._-]?(?:configs?|list|definitions))?$")
_DECLARED_TOPICS = re.compile(r"(?:kafka_|msk_)?topics?(?:_names?|_list|_configs?)?|(?:keep|ttl)_(?:ms|hours|days)")
_KAFKA = re.compile(r"(?i)kafka|redpanda|msk|confluent|strimzi")
# Descriptions of settings, the audit's own files, and Terraform's resources of other products.
_NO_DECLARATION = re.compile(
    r'openAPIV3Schema|"properties":|^ \([^)]*\) (?:approve|mappings|paths|assume):|"subject":|\boutput "'
    r'|\b(?:resource|data) "(?!\w*(?:kafka|msk|topic|stream|confluent|redpanda|helm|kube|null|terraform|local|exec))'
)
# These too have topics, partitions or a retention.
_OTHER_PRODUCT = re.compile(
    r"(?i)pub_?sub|(?<![a-z])sns|service_?bus|event_?grid|cloudwatch|log_group|\blogs\b|pulsar|influx|prometheus"
    r"|bucket|artifact|backup|shuffle"
)
_INTERNAL_KEY = re.compile(r"(?i)offsets|transaction")
_HARMLESS_KEY = re.compile(
    r"(?i)labels|annotations|namespace|pool|description|owners?|team|tags|acls?|depends_on|apiVersion|credentials"
    r"|replicas|replica(?:tion)?(?:[._-]?factor)?|bootstrap_servers|(?:consume|produce)rs?|rest_endpoint"
)
_IN_CODE = re.compile(
    r"TopicBuilder\s*\.|\bNewTopics?\s*[({]|TopicSpecification\s*[({]|kafka\.Topic(?:Config)?\s*[({]|KafkaTopic\("
    r"|CfnTopic\(|(?i:\.(?:create|delete)_?topics(?:async)?\(|alter_?configs(?:async)?\()"
    r"""|(?:RETENTION_(?:MS|BYTES)|CLEANUP_POLICY)_CONFIG|["'](?:retention\.(?:ms|bytes)|cleanup\.policy)["'=]"""
)
_TOPIC_KIND = re.compile(r"""(?:- )?"?(?:kind|[Tt]ype)"?: "?[\w:/]*Topic"?$""")
_TOPIC_RESOURCE = re.compile(r'resource "\w*(?:kafka|msk|event_streams)_topic(?:_v\d)?"')
_REMOTE = re.compile(r'source ?= ?"(?!\.)|- \S*(?:://|\?ref=)')


def may_have_marks(lowered: str) -> bool:
    return any(word in lowered for word in ("topic", "retention", "cleanup", "partition", "kafka"))


def code_may_have_marks(text: str) -> bool:
    return ("opic" in text or "etention" in text) and bool(_IN_CODE.search(text) or may_have_commands(text))


def is_harmless(line: Line) -> bool:
    """Whether a line of a topic's definition can change without loss of data."""
    if len(line.keys) == 1 and line.keys[0] in SETTINGS and line.keys[0] not in DATA_KEYS:
        return True
    alone = [each for each in (line, *line.above()) if len(each.keys) == 1 and not each.text.startswith("- ")]
    return "external-name" not in line.text and any(_HARMLESS_KEY.fullmatch(each.keys[0]) for each in alone[:3])


def marked(line: Line) -> Iterable[Line]:
    """The lines that bear on topics, going by this one. None if it shows no sign."""
    parent = line.parent or line
    if line.path.endswith(CODE_SUFFIXES):
        if line.text.startswith(("import ", "from ", "using ")) or not _IN_CODE.search(line.text):
            return ()
        return (parent if parent.parent and parent.parent.text else line).block()
    if is_unread_command(line):
        return [line]
    if _TOPIC_RESOURCE.match(line.text):
        return _bearing(line)
    if _is_remote_source_of_topics(line, parent):
        whole = line.document if line.path.endswith(".hcl") else parent
        return _bearing(whole) if line.path.endswith(HCL_SUFFIXES) else [line] * ("ustomization" in line.path)
    if _TOPIC_KIND.match(line.text) and "spec:" in (each.text for each in parent.children):
        return _bearing(parent) if any(_KAFKA.search(each.text) for each in parent.block()) else ()
    if not _is_setting(line) or _NO_DECLARATION.search(line.trail) or _is_of_another_product(line):
        return ()
    listing = next((each for each in (line, *line.above()) if each.children and _is_about_topics(each)), None)
    # A JSON patch has the key on one line and the value on the next.
    beside = [each for each in (parent, *parent.children) if each.words[:1] in (["op"], ["value"], ["source"])]
    return [*line.block(), *beside, *(_bearing(listing) if listing else ())]


def _is_remote_source_of_topics(line: Line, parent: Line) -> bool:
    if not _REMOTE.match(line.text):
        return False
    names = f"{parent.text} {line.text}" if parent.text.startswith("module ") else line.text
    return "topic" in names.lower() and bool(_KAFKA.search(line.text) or not _OTHER_PRODUCT.search(names))


def _is_of_another_product(line: Line) -> bool:
    """The outermost key that tells decides, since a topic may have any name."""
    if any(map(_INTERNAL_KEY.search, line.keys[-1:])):
        return True
    if any(map(_KAFKA_KEY.search, line.keys)):
        return False
    kinds = (inner for each in line.above() for inner in each.children if inner.keys[:1] in (["uses"], ["Type"]))
    if any(_OTHER_PRODUCT.search(each.text) and not _KAFKA.search(each.text) for each in kinds):
        return True
    for each in reversed([line, *line.above()]):
        sources = [inner.text for inner in (each, *each.children) if inner.keys in (["source"], ["uses"])]
        names = " ".join(sources or each.keys)
        if _OTHER_PRODUCT.search(names) and not _KAFKA.search(names):
            return True
        if _is_about_topics(each):
            return False
    return False


def _is_setting(line: Line) -> bool:
    keys = line.keys + re.findall(r"/spec/[\w./]+", line.text)
    if any(map(_KAFKA_KEY.search, keys)):
        return True
    limit, count = any(map(_LIMIT_KEY.search, keys)), any(map(_COUNT_KEY.search, keys))
    arguments = line.parent.children if line.parent and (limit or any(map(_DECLARED_TOPICS.fullmatch, keys))) else []
    if any(_REMOTE.match(each.text) and _KAFKA.search(each.text) for each in arguments[:200]):
        return True
    if not (limit or count):
        above = " ".join(line.words_above) if any(map(_LIFETIME_KEY.fullmatch, keys)) else ""
        return "topics" in above.lower() and _KAFKA.search(above) is not None
    context = " ".join([*line.words_above, *line.words, *line.path.split("/")[-2:]]).lower()
    if "topic" in context or (limit and _KAFKA.search(" ".join([*line.words_above[-3:], *line.words]))):
        return True
    beside = [key for each in (line.parent, *line.parent.children) for key in each.keys] if line.parent else []
    return count and any(_LIMIT_KEY.search(key) or _REPLICAS_KEY.search(key) for key in beside[:50])


def _is_about_topics(line: Line) -> bool:
    return any(map(_TOPICS_KEY.search, line.words))


def _bearing(start: Line) -> list[Line]:
    return [line for line in start.block() if not is_harmless(line)]
