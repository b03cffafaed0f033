"""The commands of Kafka's own tools that make a change. Credentials stay in the file that they name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kafka_headroom.text.printable import shell_word


@dataclass(frozen=True)
class Target:
    bootstrap: str
    client_config: Path | None = None
    needs_properties: bool = False  # the client's properties came from the settings file, which Kafka cannot read

    def alter(self, topic: str, changes: Mapping[str, str | None]) -> str | None:
        """A value of None removes the topic's override."""
        if not changes:
            return None
        words = ["--alter", "--entity-type", "topics", "--entity-name", topic]
        if added := [f"{key}={_item(value)}" for key, value in changes.items() if value is not None]:
            words += ["--add-config", ",".join(added)]
        if removed := [key for key, value in changes.items() if value is None]:
            words += ["--delete-config", ",".join(removed)]
        return " ".join([self.tool("kafka-configs"), *map(shell_word, words)])

    def reset(self, group: str, topic: str, partitions: Sequence[int], to: str) -> str:
        """`to` is the tool's flag for the new position, with its value."""
        place = shell_word(f"{topic}:{','.join(map(str, partitions))}")
        return f"{self.group_tool(group)} --topic {place} --reset-offsets {to} --execute"

    def group_tool(self, group: str) -> str:
        return f"{self.tool('kafka-consumer-groups')} --group {shell_word(group)}"

    def tool(self, name: str) -> str:
        """The start of a command. Without an address, the reader's shell has to supply one."""
        server = shell_word(self.bootstrap) if self.bootstrap else '"$BOOTSTRAP"'
        secured = self.client_config or self.needs_properties
        login = f" --command-config {shell_word(str(self.client_config or 'client.properties'))}" if secured else ""
        return f"{name} --bootstrap-server {server}{login}"


def _item(value: str) -> str:
    """The tool splits at commas and equals signs, except between brackets."""
    return f"[{value}]" if not value or "," in value or "=" in value else value
