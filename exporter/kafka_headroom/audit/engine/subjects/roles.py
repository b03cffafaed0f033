"""What a topic is for: as the team declared it, or as its name suggests."""

import re
from typing import NamedTuple

from kafka_headroom.audit.engine.options import Role, Roles


class TopicRole(NamedTuple):
    role: Role
    guessed: bool = False  # from a suffix that any topic might have
    declared: bool = False


COMPACTED = (Role.STATE, Role.SCHEMAS, Role.CONNECT_CONFIGS, Role.CONNECT_STATE, Role.CHANGELOG)
_NO_ROLE = TopicRole(Role.NONE)
_BY_NAME = (
    (r"__consumer_offsets|__transaction_state|mm2-offset-syncs\..*\.internal", TopicRole(Role.STATE)),
    (r"_schemas", TopicRole(Role.SCHEMAS)),
    (r"_?connect-configs|mm2-configs\..*\.internal", TopicRole(Role.CONNECT_CONFIGS)),
    (r"_?connect-(?:offsets|status)|mm2-.*\.internal", TopicRole(Role.CONNECT_STATE)),
    (r"__remote_log_metadata|_confluent-ksql-.*_command_topic", TopicRole(Role.COMMAND_LOG)),
    (r".*connect-configs", TopicRole(Role.CONNECT_CONFIGS, guessed=True)),
    (r".*connect-(?:offsets|status)", TopicRole(Role.CONNECT_STATE, guessed=True)),
    (r".*-changelog", TopicRole(Role.CHANGELOG, guessed=True)),
    (r".*-repartition", TopicRole(Role.REPARTITION, guessed=True)),
)
_ANY_NAME = re.compile("|".join(f"({pattern})" for pattern, _ in _BY_NAME))


def role_of(name: str | None, declared: Roles) -> TopicRole:
    if name is None:
        return _NO_ROLE
    for role, patterns in declared.items():
        if any(pattern.fullmatch(name) for pattern in patterns):
            return TopicRole(role, declared=True)
    found = _ANY_NAME.fullmatch(name)
    return _BY_NAME[found.lastindex - 1][1] if found and found.lastindex else _NO_ROLE
