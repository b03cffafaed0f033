"""The current TLS and SASL settings, which are read again when their files change."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth.files import WatchedFiles
from kafka_headroom.kafka.auth.profile import Profile, read_profile
from kafka_headroom.kafka.auth.properties import Properties

log = logging.getLogger(__name__)


class Security:
    def __init__(self, client_config: Path | None, properties: Mapping[str, str]) -> None:
        self._client_config, self._properties = client_config, properties
        self._files = WatchedFiles()
        self._unusable = False  # the last reload failed, perhaps for a file that does not exist yet
        self.profile = self._read()

    @classmethod
    def plaintext(cls) -> "Security":
        return cls(None, {})

    def kafka_python(self) -> dict[str, Any]:
        """The settings under kafka-python's names, for a Connection."""
        return self.profile.kafka_python()

    def librdkafka(self) -> dict[str, Any]:
        return self.profile.librdkafka()

    def renew(self) -> None:
        """Start to renew the Kerberos ticket if that is due. A token is renewed when a login needs it."""
        if (login := self.profile.login) and login.tickets:
            login.tickets.renew_if_due()

    def reload(self) -> bool:
        """True if connections should be rebuilt. A rotation that is only half written leaves the last good state."""
        if not (self._unusable or self._files.changed()):
            return False
        self._files.forget()
        self._unusable = True
        try:
            profile = self._read()
            if profile.protocol != self.profile.protocol:  # a file is empty for a moment while it is rewritten
                raise UserError(f"security.protocol is no longer {self.profile.protocol}; that change needs a restart")
        except UserError as error:
            log.warning("keeping the previous Kafka credentials", extra={"error": str(error)})
            return False
        self.profile, self._unusable = profile, False
        log.info("read the changed Kafka credentials")
        return True

    def _read(self) -> Profile:
        return read_profile(Properties(self._client_config, self._properties, self._files))


def load_security(client_config: Path | None, properties: Mapping[str, str]) -> Security:
    """The file beats `properties`, key by key. Raises UserError."""
    return Security(client_config, properties)
