"""A Connection that records which step it reached, and two probes of a listener that need no credentials."""

import re
import ssl
from contextlib import closing

from kafka.protocol.metadata import MetadataResponse
from kafka.protocol.sasl import SaslHandshakeRequest, SaslHandshakeResponse

from kafka_headroom.kafka.auth.profile import Profile
from kafka_headroom.kafka.auth.tls import Tls
from kafka_headroom.kafka.wire.apis import METADATA, SASL_HANDSHAKE, Error, Versions
from kafka_headroom.kafka.wire.connection import Connection
from kafka_headroom.kafka.wire.metadata import metadata_request
from kafka_headroom.model.diagnosis import UNUSED_NAME

_UNSUPPORTED_MECHANISM = 33


class TracedConnection(Connection):
    def __init__(self, address: str, profile: Profile) -> None:
        super().__init__(address, profile.kafka_python())
        self.step = "connection"
        self.tls_version: str | None = None
        self.certificate_expires: float | None = None
        self.versions: Versions = {}

    def try_metadata(self, deadline: float, *, name_a_topic: bool) -> bool | None:
        """Whether the Describe right covers every topic name. A listener that needs a login closes the connection."""
        version = METADATA.version_for(self.versions) or 0
        body = metadata_request([UNUSED_NAME] if name_a_topic else [], version)
        topics = MetadataResponse.decode(self.exchange(METADATA, version, body, deadline), version=version).topics
        return bool(topics[0].error_code != Error.TOPIC_AUTHORIZATION_FAILED) if topics else None

    def _start_tls(self, deadline: float) -> None:
        self.step = "tls"
        super()._start_tls(deadline)
        if isinstance(self._socket, ssl.SSLSocket):
            self.tls_version = self._socket.version()
            if certificate := self._socket.getpeercert():
                self.certificate_expires = ssl.cert_time_to_seconds(str(certificate["notAfter"]))

    def _ask_versions(self, deadline: float) -> Versions:
        # In TLS 1.3 a refused client certificate shows only here, on the first read.
        self.step = "tls" if self.tls_version else "protocol"
        self.versions = super()._ask_versions(deadline)
        self.step = "login"
        return self.versions


def offered_mechanisms(address: str, tls: Tls | None, deadline: float) -> list[str]:
    """Asking for a mechanism that does not exist makes a SASL listener list its own."""
    with closing(Connection(address, Profile(tls).kafka_python())) as connection:
        connection.open(deadline)
        body = SaslHandshakeRequest(mechanism="NONE").encode(version=1)
        reply = SaslHandshakeResponse.decode(connection.exchange(SASL_HANDSHAKE, 1, body, deadline), version=1)
    offered = reply.mechanisms if reply.error_code == _UNSUPPORTED_MECHANISM else []
    return sorted(name for name in offered if re.fullmatch(r"[\w-]{1,40}", name))


def speaks_tls(address: str, deadline: float) -> bool:
    with closing(TracedConnection(address, Profile(Tls(verifies=False)))) as connection:
        try:
            connection.open(deadline)
        except Exception as error:
            return bool(connection.tls_version) or "ALERT" in str(error)
    return True
