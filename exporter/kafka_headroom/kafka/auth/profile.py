"""Everything needed to open one connection, as it stood when the files were last read."""

from dataclasses import dataclass
from typing import Any

from kafka_headroom.kafka.auth import issuer
from kafka_headroom.kafka.auth.login import CREDENTIAL_KEYS, Login, read_login
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.tls import MATERIAL_KEYS, TRUST_KEYS, Tls, read_tls

_PROTOCOL = "security.protocol"
_PROTOCOLS = {
    (False, False): "PLAINTEXT",
    (True, False): "SSL",
    (False, True): "SASL_PLAINTEXT",
    (True, True): "SASL_SSL",
}
_CLIENT_ID = "kafka-headroom"


def protocol_name(*, tls: bool, sasl: bool) -> str:
    return _PROTOCOLS[tls, sasl]


@dataclass(frozen=True)
class Profile:
    tls: Tls | None = None
    login: Login | None = None
    client_id: str = _CLIENT_ID

    @property
    def protocol(self) -> str:
        return protocol_name(tls=self.tls is not None, sasl=self.login is not None)

    def kafka_python(self) -> dict[str, Any]:
        return {
            "security_protocol": self.protocol,
            "client_id": self.client_id,
            **({"ssl_context": self.tls.context} if self.tls else {}),
            **(self.login.kafka_python() if self.login else {}),
        }

    def librdkafka(self) -> dict[str, Any]:
        return {
            _PROTOCOL: self.protocol,
            "client.id": self.client_id,
            **(self.tls.librdkafka() if self.tls else {}),
            **(self.login.librdkafka() if self.login else {}),
        }


def read_profile(properties: Properties) -> Profile:
    protocol = properties.choice(_PROTOCOL, _PROTOCOLS.values(), "PLAINTEXT")
    tls, sasl = protocol.endswith("SSL"), protocol.startswith("SASL")
    credentials = properties.given(*CREDENTIAL_KEYS)
    if not properties.given(_PROTOCOL):
        credentials += properties.given("sasl.mechanism")
    for_issuer = TRUST_KEYS if properties.given(issuer.URL) else ()
    material = [key for key in properties.given(*MATERIAL_KEYS) if key not in for_issuer]
    if unused := ([] if sasl else credentials) + ([] if tls else material):
        needed = protocol_name(tls=tls or bool(material), sasl=sasl or bool(credentials))
        needed += " or SASL_SSL" if needed == "SASL_PLAINTEXT" else ""
        raise properties.error(unused[0], f"has no effect with {protocol}; set {_PROTOCOL} to {needed}, or remove it")
    return Profile(
        tls=read_tls(properties) if tls else None,
        login=read_login(properties) if sasl else None,
        client_id=properties.text("client.id") or _CLIENT_ID,
    )
