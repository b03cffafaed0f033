"""The SASL login: a user name and password, a source of tokens, or Kerberos tickets."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kafka_headroom.kafka.auth import iam, jaas, kerberos, oidc
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.sasl_gssapi import GssapiExchange
from kafka_headroom.kafka.auth.tickets import Tickets
from kafka_headroom.kafka.auth.tokens import TokenCache

_MECHANISM, _USER, _PASSWORD = "sasl.mechanism", "sasl.username", "sasl.password"
CREDENTIAL_KEYS = (_USER, _PASSWORD, jaas.KEY, *oidc.KEYS)
_MODULES_OF = {
    "PLAIN": ("PlainLoginModule", "ScramLoginModule"),  # Java lets either module carry a password
    "SCRAM-SHA-256": ("ScramLoginModule", "PlainLoginModule"),
    "SCRAM-SHA-512": ("ScramLoginModule", "PlainLoginModule"),
    "OAUTHBEARER": ("OAuthBearerLoginModule", "IAMLoginModule"),
    "AWS_MSK_IAM": ("IAMLoginModule",),
    "GSSAPI": (kerberos.MODULE,),
}
_HANDLER_KEYS = (
    "sasl.login.callback.handler.class",
    "sasl.client.callback.handler.class",
    "sasl.oauthbearer.jwt.retriever.class",
)
_IAM_HANDLERS = ("IAMClientCallbackHandler", "IAMOAuthBearerLoginCallbackHandler")
_OIDC_HANDLERS = (
    *("OAuthBearerLoginCallbackHandler", "JaasClientOauthLoginCallbackHandler"),
    *("DefaultJwtRetriever", "ClientCredentialsJwtRetriever", "FileJwtRetriever", "JwtBearerJwtRetriever"),
)


@dataclass(frozen=True)
class Login:
    mechanism: str  # as the broker knows it
    username: str = ""
    password: str = field(default="", repr=False)
    tokens: TokenCache | None = None
    is_iam: bool = False
    tickets: Tickets | None = None

    def kafka_python(self) -> dict[str, Any]:
        if self.tickets:
            return {"sasl_mechanism": self.mechanism, "sasl_exchange": partial(GssapiExchange, self.tickets)}
        if self.tokens:
            return {"sasl_mechanism": self.mechanism, "sasl_oauth_token_provider": self.tokens.for_kafka_python()}
        # SCRAM reserves two characters, which kafka-python sends as they are.
        name = self.username if self.mechanism == "PLAIN" else self.username.replace("=", "=3D").replace(",", "=2C")
        return {"sasl_mechanism": self.mechanism, "sasl_plain_username": name, "sasl_plain_password": self.password}

    def librdkafka(self) -> dict[str, Any]:
        if self.tokens:
            return {_MECHANISM: self.mechanism, "oauth_cb": self.tokens.for_librdkafka}
        return {_MECHANISM: self.mechanism, _USER: self.username, _PASSWORD: self.password}


def read_login(properties: Properties) -> Login:
    entry = jaas.read_jaas(properties)
    mechanism = _mechanism(properties, entry)
    uses_tokens = mechanism in ("OAUTHBEARER", "AWS_MSK_IAM")
    handlers = {key: properties.text(key).rpartition(".")[2] for key in properties.given(*_HANDLER_KEYS)}
    for key, handler in handlers.items():
        if not uses_tokens or handler not in _IAM_HANDLERS + _OIDC_HANDLERS:
            raise properties.error(key, f"names Java code, which cannot run here; remove it to use plain {mechanism}")
    if mechanism == "GSSAPI":
        _refuse(properties, (_USER, _PASSWORD, *oidc.KEYS), mechanism)
        return Login(mechanism, tickets=kerberos.kerberos_tickets(properties, entry))
    if not uses_tokens:
        _refuse(properties, oidc.KEYS, mechanism)
        return _password_login(properties, entry, mechanism)
    _refuse(properties, (_USER, _PASSWORD), mechanism)
    if mechanism == "AWS_MSK_IAM" or entry.module == "IAMLoginModule" or set(handlers.values()) & set(_IAM_HANDLERS):
        _refuse(properties, oidc.KEYS, "MSK IAM")
        return Login("OAUTHBEARER", tokens=iam.iam_tokens(properties, entry), is_iam=True)
    return Login(mechanism, tokens=oidc.oidc_tokens(properties, entry))


def _mechanism(properties: Properties, entry: jaas.Jaas) -> str:
    choices = ", ".join(_MODULES_OF)
    # GSSAPI is the default of Kafka's clients, so a Kerberos user may never have named it.
    is_kerberos = entry.module == kerberos.MODULE if entry.module else properties.given(*kerberos.KEYS)
    if not (properties.given(_MECHANISM) or is_kerberos):
        raise properties.error(_MECHANISM, f"is needed for a SASL login; set it to one of {choices}")
    mechanism = properties.choice(_MECHANISM, _MODULES_OF, "GSSAPI")
    if entry.module and entry.module not in _MODULES_OF[mechanism]:
        raise properties.error(jaas.KEY, f"{mechanism} takes {_MODULES_OF[mechanism][0]}, not {entry.module}")
    return mechanism


def _password_login(properties: Properties, entry: jaas.Jaas, mechanism: str) -> Login:
    entry.allow_only(properties, ("username", "password"))
    values = []
    for key, option in ((_USER, "username"), (_PASSWORD, "password")):
        own, in_jaas = properties.text(key), entry.options.get(option, "")
        if own and in_jaas and own != in_jaas:
            raise properties.error(key, f"differs from the {option} in {jaas.KEY}; keep one of them")
        if not (own or in_jaas):
            raise properties.error(key, f"is missing or empty; {mechanism} needs it, or {option} in {jaas.KEY}")
        values.append(own or in_jaas)
    return Login(mechanism, values[0], values[1])


def _refuse(properties: Properties, keys: tuple[str, ...], method: str) -> None:
    if given := properties.given(*keys):
        raise properties.error(given[0], f"is not used by {method}; remove it, or change {_MECHANISM}")
