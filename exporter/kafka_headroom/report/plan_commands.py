"""The kafka-configs commands that make a change. Credentials stay in the file that they name."""

from collections.abc import Mapping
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
        words = ["kafka-configs", "--bootstrap-server", self.bootstrap]
        if self.client_config or self.needs_properties:
            words += ["--command-config", str(self.client_config or "client.properties")]
        words += ["--alter", "--entity-type", "topics", "--entity-name", topic]
        if added := [f"{key}={_item(value)}" for key, value in changes.items() if value is not None]:
            words += ["--add-config", ",".join(added)]
        if removed := [key for key, value in changes.items() if value is None]:
            words += ["--delete-config", ",".join(removed)]
        return " ".join(map(shell_word, words))


def _item(value: str) -> str:
    """The tool splits at commas and equals signs, except between brackets."""
    return f"[{value}]" if not value or "," in value or "=" in value else value
