"""What applying the files would do to the topics of their base."""

from collections import Counter
from dataclasses import replace
from functools import cached_property

from kafka_headroom.audit.engine.changes.addresses import why_replaced
from kafka_headroom.audit.engine.changes.matching import Matching
from kafka_headroom.audit.engine.changes.patches import Definitions, patched
from kafka_headroom.audit.engine.inventory.declared import DeclaredInventory
from kafka_headroom.audit.engine.subjects.topics import Basis, Change, Topic
from kafka_headroom.audit.engine.subjects.values import PARTITIONS, POLICY
from kafka_headroom.model.audit.definition import DATA_KEYS, Declared, TopicDefinition

_AGAINST_A_CLUSTER = "compare it with the cluster: `kafka-headroom audit PATH -b HOST:PORT`"
_OLD_VALUE = f"it alters a topic whose settings no file declares; {_AGAINST_A_CLUSTER}"
_UNKNOWN_VALUE = f"a value that decides what it deletes is unknown; write the value out, or {_AGAINST_A_CLUSTER}"
_GONE_WHILE_OFF = (
    "a topic is gone that the known values switch off, and others may not; render both sides with your values and run"
    " `kafka-headroom audit NEW.yaml --before OLD.yaml`"
)
_UNKNOWN_NAME = (
    "a topic is gone, and may or may not be one whose name is unknown; render both sides and run"
    " `kafka-headroom audit NEW.yaml --before OLD.yaml`, or audit a Terraform plan"
)


class Revision:
    def __init__(self, base: Declared, before: DeclaredInventory, declared: Declared, files: DeclaredInventory) -> None:
        self._before, self._files = before, files
        self.matching = matching = Matching(before.topics, files.topics, declared)
        self.changes: list[Change] = []
        self.unapplied: list[Change] = []  # differences between the files that reach no topic that exists
        self.added = [new for new in matching.added if not new.definition.patch]
        self.unjudged = [(old, _UNKNOWN_NAME) for old in matching.in_doubt if not old.definition.kept_on_removal]
        self.unjudged += [(old, _GONE_WHILE_OFF) for old in matching.gone_while_off]
        for old, new in matching.pairs.items():
            if new.definition.patch:
                self._add_patch(old, new)
            else:
                self._add(old, new, why_replaced(old, new, declared))
        for new in (new for new in matching.added if new.definition.patch):
            self._add_patch(None, new)
        for old in (old for old in matching.gone_patches if old.definition.format != "shell"):
            if under := self._present.under(old):
                self._add(files.topic(patched(under, old.definition)), files.topic(under))
        self.changes += [Change(Basis.REVISION, old, None) for old in matching.removed]
        self._add_deletions(base, declared)
        self._add_broker_defaults(declared)

    @cached_property
    def _present(self) -> Definitions:
        return Definitions(self._files.topics)

    @cached_property
    def _earlier(self) -> Definitions:
        return Definitions(self._before.topics)

    def _add(self, old: Topic, new: Topic, destroyed: str = "") -> None:
        if (fixed := new.definition.creation_only) and not destroyed:
            self.unapplied.append(Change(Basis.REVISION, old, new))
            if fixed == DATA_KEYS:
                return
            new = self._files.topic(_keeping(fixed, old.definition, new.definition))
        self.changes.append(change := Change(Basis.REVISION, old, new, destroyed))
        if _rests_on_unknowns(change):
            self.unjudged.append((new, _UNKNOWN_VALUE))

    def _add_patch(self, old: Topic | None, new: Topic) -> None:
        """Both patches are applied to the same definition, whose own changes are reported separately."""
        under = self._earlier.under(new)
        if new.definition.inactive or (under is None and self._present.under(new)):
            return  # the topic itself is new
        earlier = [old.definition] if old else self._earlier.commands_for(new)
        before = patched(under or TopicDefinition(new.name, location=new.definition.location), *earlier)
        after = patched(before if old is None else under or TopicDefinition(new.name), new.definition)
        self._add(self._files.topic(before), self._files.topic(after))
        stated = {key for key in DATA_KEYS if (setting := new.definition.setting(key)) and setting.value != "-1"}
        known = {key for key in DATA_KEYS if before.setting(key)} | (old.definition.unsets if old else set())
        if under is None and (stated | (new.definition.unsets & DATA_KEYS)) - known:
            self.unjudged.append((new, _OLD_VALUE))

    def _add_deletions(self, base: Declared, declared: Declared) -> None:
        earlier = Counter(each.name for each in base.deletions)
        for deletion in declared.deletions:
            earlier[deletion.name] -= 1
            if earlier[deletion.name] < 0 and deletion.name:
                self.changes.append(Change(Basis.REVISION, self._files.topic(deletion), None, "This removes the topic"))

    def _add_broker_defaults(self, declared: Declared) -> None:
        """Where a declared topic takes the default, the finding is about that topic."""
        if not declared.brokers:
            return
        pairs = Matching(self._before.defaults(), self._files.defaults(), declared).pairs
        for old, new in pairs.items():
            keys = _differing(Change(Basis.REVISION, old, new))
            served = (each for each in self.changes if each.after and each.after.scope is new.scope)
            if keys and not any(keys & (_differing(each) - each.new.own.keys()) for each in served):
                self._add(old, new)


def _keeping(keys: frozenset[str], old: TopicDefinition, new: TopicDefinition) -> TopicDefinition:
    configs = {key: setting for key, setting in new.configs.items() if key not in keys}
    configs |= {key: setting for key, setting in old.configs.items() if key in keys}
    return replace(new, configs=configs, partitions=(old if PARTITIONS in keys else new).partitions)


def _differing(change: Change) -> set[str]:
    old, new = change.old, change.new
    if old.own == new.own and old.scope.defaults == new.scope.defaults:
        return set()
    return {key for key in DATA_KEYS if old.value(key).text != new.value(key).text}


def _rests_on_unknowns(change: Change) -> bool:
    differing = _differing(change)
    # What a new policy deletes depends on every limit, and what more partitions do depends on the policy.
    needed = differing | (
        DATA_KEYS - {PARTITIONS} if POLICY in differing else {POLICY} if PARTITIONS in differing else set()
    )
    return any(side.value(key).text is None for key in needed for side in (change.old, change.new))
