"""`sasl.jaas.config`: one login module and its options."""

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from kafka_headroom.kafka.auth.placeholders import PLACEHOLDER
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.properties_file import unescape

KEY = "sasl.jaas.config"
_OPTION = r"""([\w.$-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|((?:\$\{[^}]*\}|[^\s;"'])++))"""
_ENTRY = re.compile(
    rf"([\w.$]+)\s+(?:required|requisite|sufficient|optional)((?:\s*+{_OPTION})*+)\s*;?", re.IGNORECASE | re.DOTALL
)
_CLIENT_SECTION = re.compile(r"\bKafkaClient\s*\{(.*?)\}\s*;", re.DOTALL)
_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/""", re.DOTALL)
_MOST_NAMED = 4
_NOT_ABOUT_LOGIN = ("serviceName", "debug", "awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs")


@dataclass(frozen=True)
class Jaas:
    module: str = ""  # without its package
    options: Mapping[str, str] = field(default_factory=dict, repr=False)

    def allow_only(self, properties: Properties, known: Collection[str], prefixes: tuple[str, ...] = ()) -> None:
        for name in self.options:
            if name not in known and name not in _NOT_ABOUT_LOGIN and not name.startswith(prefixes):
                nearest = difflib.get_close_matches(name, known, n=_MOST_NAMED, cutoff=0)
                takes = ", ".join(nearest) + (" and more" if len(known) > _MOST_NAMED else "")
                raise properties.error(KEY, f"the option {name} is not supported; this login takes {takes}")


def read_jaas(properties: Properties) -> Jaas:
    text = properties.raw(KEY) or ""
    if not text:
        return Jaas()
    # Filling placeholders in after parsing lets a password hold quotes and backslashes.
    whole = PLACEHOLDER.fullmatch(text)
    if not (entry := _ENTRY.fullmatch(_client_entry(properties.text(KEY)) if whole else text)):
        raise properties.error(KEY, 'expected one entry of the form `MODULE required username="..." password="...";`')
    options = {}
    for name, double, single, bare in re.findall(_OPTION, entry[2], re.DOTALL):
        value = bare or unescape(double or single)
        options[name] = value if whole else properties.resolve(KEY, value)
    return Jaas(entry[1].rpartition(".")[2], options)


def _client_entry(text: str) -> str:
    """A placeholder may name a whole JAAS file, the kind that Java takes in java.security.auth.login.config."""
    section = _CLIENT_SECTION.search(_COMMENT.sub(lambda found: found[1] or "", text))
    return section[1].strip() if section else text
