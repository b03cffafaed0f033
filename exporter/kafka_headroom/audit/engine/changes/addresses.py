"""Terraform, CloudFormation and Kubernetes know a topic by its address, and destroy it when that address goes."""

import posixpath
import re

from kafka_headroom.audit.engine.path_rules import folder_of
from kafka_headroom.audit.engine.subjects.topics import Topic
from kafka_headroom.model.audit.definition import Declared, TopicDefinition


def dotted(topic: Topic) -> str:
    """`kafka_topic.all["a"]` as `kafka_topic.all.a`."""
    return re.sub(r'\["?(.*?)"?\]', r".\1", topic.definition.identity or "")


def is_released(topic: Topic, declared: Declared) -> bool:
    """Whether a Terraform `removed` block stops managing the topic and keeps its data."""
    identity, root = topic.definition.identity or "", folder_of(topic.path)
    return any(each.covers(identity) and folder_of(each.location.path) == root for each in declared.released)


def addresses_after_moves(topic: Topic, root: str, declared: Declared) -> list[str]:
    """Its address, and each one that the root module's `moved` blocks then give it."""
    addresses = [dotted(topic)]
    moves = [move for move in declared.moves if folder_of(move.location.path) == root]
    while move := next((each for each in moves if f"{addresses[-1]}.".startswith(f"{each.origin}.")), None):
        addresses.append(move.target + addresses[-1].removeprefix(move.origin))
        moves.remove(move)
    return addresses


def why_replaced(old: Topic, new: Topic, declared: Declared) -> str:
    """Empty if the topic stays."""
    was, now = old.definition, new.definition
    if was.patch or was.kept_on_removal:
        return ""
    if not was.addressed:
        return _why_another_resource(was, now)
    if (was.identity, old.path) == (now.identity, new.path):
        return ""
    if was.format != "terraform":
        moved = now.format == was.format and was.identity != now.identity
        return (
            f"Its logical id changes from {was.identity} to {now.identity}, so the stack replaces it" if moved else ""
        )
    if is_released(old, declared):
        return ""
    if now.format != was.format or folder_of(old.path) != folder_of(new.path):
        # A root module that has moved as a whole takes its state along.
        if (posixpath.dirname(old.path) or ".") in declared.roots:
            return f"{was.identity} leaves its root module without a `removed` block, so Terraform destroys the topic"
        if now.format != was.format:
            return ""
    # Terraform itself moves a resource that gains or loses `count` to or from index 0.
    target = dotted(new)
    for address in addresses_after_moves(old, folder_of(new.path), declared):
        if address.removesuffix(".0").removesuffix(".*") == target.removesuffix(".0").removesuffix(".*"):
            return ""
    return f"It goes from {was.identity} to {now.identity} without a `moved` block, so Terraform replaces the topic"


def _why_another_resource(was: TopicDefinition, now: TopicDefinition) -> str:
    """Kubernetes renames nothing: the old resource is deleted, and its operator deletes the topic."""
    if was.format != now.format or was.format == "terraform-plan" or not was.name or was.inactive:
        return ""
    for what, old, new in (("name", was.identity, now.identity), ("namespace", was.namespace, now.namespace)):
        # Helm prints these two where only the real release has the value.
        if old and new and old != new and not any(each == "default" or "release-name" in each for each in (old, new)):
            return f"The {what} of its resource changes from {old} to {new}, so the old resource is removed"
    return ""
