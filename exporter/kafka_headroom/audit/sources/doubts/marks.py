"""Signs that a line declares or shapes topics, whatever the format of its file."""

import re
from collections.abc import Iterable

from kafka_headroom.audit.sources.doubts.references import CODE_SUFFIXES, HCL_SUFFIXES
from kafka_headroom.audit.sources.syntax.outline import Line
from kafka_headroom.model.audit.definition import DATA_KEYS
from kafka_headroom.model.cluster.kafka_settings import SETTINGS

SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".ksh", ".bat", ".cmd", ".ps1")
WORDS = ("retention", "partitions", "cleanup", "kafka-topics", "kafka-configs")  # most marks hold one

# Only Kafka has these, so they need no other sign.
_KAFKA_KEY = re.compile(r"(?i)retention[._-]?(?:ms|bytes)$|cleanup[._]policy$|^log\.retention\.(?:minutes|hours)$")
_LIMIT_KEY = re.compile(r"(?i)retention(?![._-]?check)|cleanup[._-]?policy")
_COUNT_KEY = re.compile(r"(?i)partitions$|partitions?[._-]?(?:count|num)")
_REPLICAS_KEY = re.compile(r"(?i)replica")
_TOPICS_KEY = re.compile(r"(?i)topics?(?:[._-]?(?:configs?|list|definitions))?$")
_DECLARED_TOPICS = re.compile(r"(?:kafka_|msk_)?topics?(?:_names?|_list|_configs?)?")
_KAFKA = re.compile(r"(?i)kafka|redpanda|msk|confluent|strimzi")
# Other things with a retention or with topics, descriptions of settings, and the audit's own files.
_OTHER_THING = re.compile(
    r"(?i)pub_?sub|(?<![a-z])sns|service_?bus|cloudwatch|log_group|pulsar|influx|prometheus|offsets|transaction"
    r'|openAPIV3Schema|"properties":|^ \([^)]*\) (?:approve|mappings|paths|assume):|"subject":|\boutput "'
    r'|\b(?:resource|data) "(?!\w*(?:kafka|msk|topic|stream|confluent|redpanda|helm|kube|null|terraform|local|exec))'
)
_HARMLESS_KEY = re.compile(
    r"(?i)labels|annotations|namespace|pool|description|owners?|team|tags|acls?|depends_on|apiVersion|credentials"
    r"|replicas|replica(?:tion)?(?:[._-]?factor)?|bootstrap_servers|(?:consume|produce)rs?|rest_endpoint"
)
_TOOL = re.compile(r"kafka-(?:topics|configs|delete-records)|\brpk\b.* topic |\b(?:confluent|ccloud) kafka topic ")
_ACTION = re.compile(
    r"(?:--| topic )(?:create|alter|delete|update|trim|add-partitions)|offset-json-file", re.IGNORECASE
)
_PRINTER = re.compile(r"(?:- )?@?(?:echo|printf|log|print|Write-Host)\b[^|;&>]*$")
_IN_CODE = re.compile(
    r"TopicBuilder\s*\.|\bNewTopics?\s*[({]|TopicSpecification\s*[({]|kafka\.Topic(?:Config)?\s*[({]|KafkaTopic\("
    r"|CfnTopic\(|(?i:\.(?:create|delete)_?topics(?:async)?\(|alter_?configs(?:async)?\()"
    r"""|(?:RETENTION_(?:MS|BYTES)|CLEANUP_POLICY)_CONFIG|["'](?:retention\.(?:ms|bytes)|cleanup\.policy)["'=]"""
)
_TOPIC_KIND = re.compile(r"""(?:- )?"?(?:kind|[Tt]ype)"?: "?[\w:/]*Topic"?$""")
_REMOTE = re.compile(r'source ?= ?"(?!\.)|- \S*(?:://|\?ref=)')


def may_have_marks(lowered: str) -> bool:
    return any(word in lowered for word in ("topic", "retention", "cleanup", "partition", "delete-records"))


def code_may_have_marks(text: str) -> bool:
    return ("opic" in text or "etention" in text) and bool(_IN_CODE.search(text) or _TOOL.search(text))


def is_printed(line: Line) -> bool:
    return _PRINTER.match(line.text) is not None


def is_harmless(line: Line) -> bool:
    """Whether a line of a topic's definition can change without loss of data."""
    if len(line.keys) == 1 and line.keys[0] in SETTINGS and line.keys[0] not in DATA_KEYS:
        return True
    alone = [each for each in (line, *line.above()) if len(each.keys) == 1 and not each.text.startswith("- ")]
    return "external-name" not in line.text and any(_HARMLESS_KEY.fullmatch(each.keys[0]) for each in alone[:3])


def is_command(line: Line) -> bool:
    """Whether it runs a tool that changes topics. In YAML and in code the options may follow on other lines."""
    if not _TOOL.search(line.text) or is_printed(line):
        return False
    around = line if line.path.endswith(SCRIPT_SUFFIXES) or not (line.parent and line.parent.text) else line.parent
    text = " ".join(each.text for each in around.block())
    return bool(_ACTION.search(text) and re.search(r"(?<!kafka-)topic|retention|offset-json", text))


def marked(line: Line) -> Iterable[Line]:
    """The lines that bear on topics, going by this one. None if it shows no sign."""
    parent = line.parent or line
    if line.path.endswith(CODE_SUFFIXES):
        if line.text.startswith(("import ", "from ", "using ")) or not _IN_CODE.search(line.text):
            return ()
        return (parent if parent.parent and parent.parent.text else line).block()
    if _REMOTE.match(line.text) and "topic" in line.text.lower() and not _OTHER_THING.search(line.trail):
        whole = [*line.above()][-1] if line.path.endswith(".hcl") else parent
        return _bearing(whole) if line.path.endswith(HCL_SUFFIXES) else [line] * ("ustomization" in line.path)
    if _TOPIC_KIND.match(line.text) and "spec:" in (each.text for each in parent.children):
        return _bearing(parent) if any(_KAFKA.search(each.text) for each in parent.block()) else ()
    if not _is_setting(line) or _OTHER_THING.search(line.trail):
        return ()
    listing = next((each for each in (line, *line.above()) if each.children and _is_about_topics(each)), None)
    # A JSON patch has the key on one line and the value on the next.
    beside = [each for each in (parent, *parent.children) if each.words[:1] in (["op"], ["value"], ["source"])]
    return [*line.block(), *beside, *(_bearing(listing) if listing else ())]


def _is_setting(line: Line) -> bool:
    keys = line.keys + re.findall(r"/spec/[\w./]+", line.text)
    if any(map(_KAFKA_KEY.search, keys)):
        return True
    limit, count = any(map(_LIMIT_KEY.search, keys)), any(map(_COUNT_KEY.search, keys))
    if not (limit or count):
        arguments = line.parent.children if line.parent and any(map(_DECLARED_TOPICS.fullmatch, keys)) else ()
        return any(_REMOTE.match(each.text) and _KAFKA.search(each.text) for each in arguments)
    context = " ".join([*line.words_above, *line.words, *line.path.split("/")[-2:]]).lower()
    if "topic" in context or (limit and _KAFKA.search(" ".join([*line.words_above[-3:], *line.words]))):
        return True
    beside = [key for each in (line.parent, *line.parent.children) for key in each.keys] if line.parent else []
    return count and any(_LIMIT_KEY.search(key) or _REPLICAS_KEY.search(key) for key in beside[:50])


def _is_about_topics(line: Line) -> bool:
    return any(map(_TOPICS_KEY.search, line.words))


def _bearing(start: Line) -> list[Line]:
    return [line for line in start.block() if not is_harmless(line)]
