"""Topics as Kubernetes resources, alone, in a List, or nested in something that applies them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from unicodedata import normalize

from kafka_headroom.audit.sources.context import ReadContext
from kafka_headroom.audit.sources.formats.kubernetes import brokers as kubernetes_brokers
from kafka_headroom.audit.sources.formats.kubernetes import jikkou, kustomize, nais
from kafka_headroom.audit.sources.formats.kubernetes.kinds import TOPIC_KINDS, UNGROUPED_KINDS, TopicKind, annotation
from kafka_headroom.audit.sources.limits import UnreadableError
from kafka_headroom.audit.sources.settings import config_fields, name_of, setting_at, settings_of, value_at
from kafka_headroom.audit.sources.syntax.values import Table, Unknown, Value
from kafka_headroom.model.audit.definition import Setting, TopicDefinition

_MARKS = (*TOPIC_KINDS, "strimzi.io/cluster", "core.jikkou.io", "server.properties")
_TOPIC_KIND = re.compile(r"""kind["']?[ \t]*:[ \t]*["']?(?:KafkaTopic(?:List)?|Topic)["']?[ \t]*(?:$|[,}#])""", re.M)
# These hold patterns and fragments of resources, not resources.
_OPAQUE_KINDS = frozenset({"CustomResourceDefinition", "Composition", "Kustomization", "ClusterPolicy"})


def may_hold(text: str) -> bool:
    return any(mark in text for mark in _MARKS) or ("partitions" in text and _TOPIC_KIND.search(text) is not None)


def declares_topics(text: str) -> bool:
    return "apiVersion" in text and may_hold(text) and _TOPIC_KIND.search(text) is not None


def read(document: Value, context: ReadContext) -> None:
    for group, kind, resource in _resources(document, False, set()):
        topic_kind = TOPIC_KINDS.get(group) or (UNGROUPED_KINDS.get(group) if kind == "Topic" else None)
        if topic_kind and kind == topic_kind.kind:
            _read_topic(resource, topic_kind, context)
        elif topic_kind and _is_mistyped(kind, topic_kind.kind):
            message = f"{group} has no kind {kind!r}; write `kind: {topic_kind.kind}`"
            context.add_unreadable(resource.path, UnreadableError(message, resource.where("kind").line))
        elif f"{group}/{kind}" == jikkou.CONFIG_MAP:
            context.register(jikkou.CONFIG_MAP, resource.table("metadata").text("name") or "?", resource.table("data"))
        else:
            kubernetes_brokers.read(group, kind, resource, context)


def topic_of(resource: Value) -> TopicDefinition | None:
    """The topic that a single resource declares, if it does."""
    if isinstance(resource, Table) and (kind := TOPIC_KINDS.get(_group_of(resource))):
        return _topic(resource, kind) if resource.get("kind") == kind.kind else None
    return None


def _resources(value: Value, nested: bool, seen: set[int]) -> Iterator[tuple[str, str, Table]]:
    if id(value) in seen:  # an alias
        return
    seen.add(id(value))
    if isinstance(value, list):
        for item in value:
            yield from _resources(item, nested, seen)
    if not isinstance(value, Table):
        return
    kind = value.get("kind")
    if isinstance(kind, str) and "apiVersion" in value:
        group = _group_of(value)
        if kind in _OPAQUE_KINDS:
            return
        if group in TOPIC_KINDS and kind == f"{TOPIC_KINDS[group].kind}List":
            yield from ((group, TOPIC_KINDS[group].kind, item) for item in value.tables("items"))
            return
        # A reference to a resource has its kind and version too, but no metadata.
        if not nested or ("name" in value.table("metadata") and ("spec" in value or "data" in value)):
            yield group, kind, value
        if group in TOPIC_KINDS:
            return
    for key, child in value.items():
        if isinstance(child, Table | list):
            yield from _resources(child, nested or key != "items", seen)


def _group_of(resource: Table) -> str:
    version = resource.get("apiVersion")
    group = version.partition("/")[0] if isinstance(version, str) else ""
    if group not in TOPIC_KINDS and name_of(group or version) is None:
        return "kafka.strimzi.io" if "strimzi.io/cluster" in resource.table("metadata", "labels") else ""
    return group


def _is_mistyped(kind: str, right: str) -> bool:
    return SequenceMatcher(None, normalize("NFKC", kind[:50]).lower(), right.lower()).ratio() > 0.88


def _read_topic(resource: Table, kind: TopicKind, context: ReadContext) -> None:
    if resource.get("$patch") == "delete":
        return
    if resource.shadowed and {"kind", "metadata"} <= {key for key, _, _ in resource.shadowed}:
        message = "two resources share one document, so only the last counts; put a line `---` between them"
        context.add_unreadable(resource.path, UnreadableError(message, resource.where("apiVersion").line))
    topic = _topic(resource, kind)
    if kustomize.is_patch(resource.path, context):
        topic = replace(topic, patch=True, configs_complete=False)
    elif topic.name is None and all(resource.table("metadata").find(key) is None for key in ("name", "generateName")):
        message = "the topic has no name; give it `metadata.name`"
        context.add_unreadable(resource.path, UnreadableError(message, resource.where("metadata").line))
        return
    if kind.format == "jikkou" and resource.table("spec").get("configMapRefs"):
        context.postponed.append(lambda: context.add(jikkou.with_config_maps(topic, resource, context)))
    else:
        context.add(topic)


def _topic(resource: Table, kind: TopicKind) -> TopicDefinition:
    metadata = resource.table("metadata")
    stated_name = value_at(resource, kind.name)
    if kind.format == "nais":
        name = nais.topic_name(metadata)
    else:
        name = name_of(metadata.get("name") if stated_name is None or stated_name == "" else stated_name)
    return TopicDefinition(
        name=name,
        cluster=name_of(value_at(resource, kind.cluster)),
        partitions=setting_at(resource, kind.partitions),
        replication_factor=setting_at(resource, kind.replication_factor),
        location=resource.location,
        format=kind.format,
        format_defaults=kind.defaults,
        redpanda=kind.format == "redpanda",
        misplaced=_misplaced(resource, kind),
        identity=name_of(metadata.get("name")),
        namespace=name_of(metadata.get("namespace")),
        conditional=resource.conditional,
        kept_on_removal=kind.keeps_data(resource) or ("annotations" in metadata and _is_never_pruned(resource)),
        **config_fields(resource.table(*kind.configs[:-1]), kind.configs[-1], kind.rename),
    )


def _misplaced(resource: Table, kind: TopicKind) -> dict[str, Setting]:
    """Settings beside `spec`, straight under it, or under another operator's word for the map."""
    misplaced: dict[str, Setting] = {}
    spec = resource.table("spec")
    for table in (resource, spec):
        for key, value in table.items():
            if "." in key and not isinstance(value, Table | Unknown) and (setting := setting_at(table, (key,))):
                misplaced[key] = setting
            elif key in ("config", "configs") and (table is resource or ("spec", key) != kind.configs):
                misplaced.update(settings_of(table.table(key), kind.rename))
    return misplaced


def _is_never_pruned(resource: Table) -> bool:
    return (
        annotation(resource, "helm.sh/resource-policy") == "keep"
        or annotation(resource, "kustomize.toolkit.fluxcd.io/prune") == "disabled"
        or "Prune=false" in annotation(resource, "argocd.argoproj.io/sync-options")
    )
