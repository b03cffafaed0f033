"""The Kerberos login, as Java's Krb5LoginModule or librdkafka's `sasl.kerberos.*` describes it."""

import importlib.util
from pathlib import Path

from kafka_headroom.kafka.auth import jaas
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.kafka.auth.tickets import Tickets

MODULE = "Krb5LoginModule"
_SERVICE, _PRINCIPAL, _KEYTAB = "sasl.kerberos.service.name", "sasl.kerberos.principal", "sasl.kerberos.keytab"
KEYS = (_SERVICE, _PRINCIPAL, _KEYTAB)
_OPTIONS = {"serviceName": _SERVICE, "principal": _PRINCIPAL, "keyTab": _KEYTAB}
_SWITCHES = (
    *("useKeyTab", "useTicketCache", "ticketCache", "renewTGT", "storeKey", "doNotPrompt", "refreshKrb5Config"),
    *("isInitiator", "client", "renewTicket"),
)
_KEYTAB_VERSIONS = (b"\x05\x01", b"\x05\x02")
_UNNAMED = ("kafkaclient", "*")  # librdkafka's default, and Java's word for any


def kerberos_tickets(properties: Properties, login: jaas.Jaas) -> Tickets:
    login.allow_only(properties, (*_OPTIONS, *_SWITCHES))
    for option, key in _OPTIONS.items():
        if properties.given(key) and login.options.get(option) not in (None, properties.text(key)):
            raise properties.error(key, f"differs from the {option} in {jaas.KEY}; keep one of them")
    properties = properties.with_options(jaas.KEY, login.options, _OPTIONS)
    keytab = _keytab(properties, login)
    if importlib.util.find_spec("gssapi") is None:
        raise properties.error("sasl.mechanism", "Kerberos needs MIT's library; install kafka-headroom[kerberos]")
    principal = properties.text(_PRINCIPAL)
    return Tickets(
        service=properties.text(_SERVICE) or "kafka",
        principal=None if principal in _UNNAMED else principal or None,
        keytab=keytab,
        cache=login.options.get("ticketCache"),
    )


def _keytab(properties: Properties, login: jaas.Jaas) -> Path | None:
    def is_on(option: str) -> bool:
        return login.options.get(option, "").lower() == "true"

    if is_on("useTicketCache") and not is_on("useKeyTab"):
        return None
    if not properties.given(_KEYTAB):
        if is_on("useKeyTab") and not is_on("useTicketCache"):
            raise properties.error(jaas.KEY, 'useKeyTab needs the file; add keyTab="/path/to/file.keytab"')
        return None
    path = properties.path(_KEYTAB, scheme="file:")
    if not properties.read(_KEYTAB, path).startswith(_KEYTAB_VERSIONS):
        raise properties.error(
            _KEYTAB, f"{path} is not a keytab; copy it again as a binary file, and decode any base64"
        )
    return path.absolute()
