"""TLS settings: the trusted CAs, the client certificate, versions and ciphers."""

import os
import ssl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from kafka_headroom.kafka.auth import stores
from kafka_headroom.kafka.auth.properties import Properties

TRUST_KEYS = ("ssl.ca.location", "ssl.ca.pem", "ssl.truststore.location", "ssl.truststore.certificates")
_CHAIN_KEYS = (
    "ssl.certificate.location",
    "ssl.certificate.pem",
    "ssl.keystore.certificate.chain",
    "ssl.keystore.location",
)
_KEY_KEYS = ("ssl.key.location", "ssl.key.pem", "ssl.keystore.key")
MATERIAL_KEYS = (*TRUST_KEYS, *_CHAIN_KEYS, *_KEY_KEYS, "ssl.crl.location")
_VERSIONS = {"tlsv1.2": ssl.TLSVersion.TLSv1_2, "tlsv1.3": ssl.TLSVersion.TLSv1_3}
_HOST_NAMES = "ssl.endpoint.identification.algorithm"


@dataclass(frozen=True)
class Tls:
    trusted: str = field(default="", repr=False)  # PEM; the system's CAs if empty
    chain: str = field(default="", repr=False)
    key: str = field(default="", repr=False)
    key_password: str = field(default="", repr=False)
    revocation_list: str = ""  # a path
    verifies: bool = True
    verifies_host_names: bool = True
    ciphers: str = ""
    versions: tuple[ssl.TLSVersion, ...] = tuple(_VERSIONS.values())

    @cached_property
    def context(self) -> ssl.SSLContext:
        """Raises ssl.SSLError."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version, context.maximum_version = min(self.versions), max(self.versions)
        context.check_hostname = self.verifies and self.verifies_host_names
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # Java trusts any certificate in the store, root or not
        if not self.verifies:
            context.verify_mode = ssl.CERT_NONE
        elif self.trusted:
            context.load_verify_locations(cadata=self.trusted)
        else:
            context.load_default_certs()
        if self.revocation_list:
            context.load_verify_locations(self.revocation_list)
            context.verify_flags |= ssl.VERIFY_CRL_CHECK_LEAF
        if self.ciphers:
            context.set_ciphers(self.ciphers)
        if self.chain:
            with _private_file(self.key + self.chain) as path:
                context.load_cert_chain(path, password=self.key_password)
        return context

    def librdkafka(self) -> dict[str, str]:
        settings = {
            "ssl.ca.pem": self.trusted,
            "ssl.ca.location": "" if self.trusted else ssl.get_default_verify_paths().cafile or "",
            "ssl.certificate.pem": self.chain,
            "ssl.key.pem": self.key,
            "ssl.key.password": self.key_password,
            "ssl.crl.location": self.revocation_list,
            "ssl.cipher.suites": self.ciphers,
            "enable.ssl.certificate.verification": str(self.verifies).lower(),
            _HOST_NAMES: "https" if self.verifies and self.verifies_host_names else "none",
        }
        return {key: value for key, value in settings.items() if value}


def read_tls(properties: Properties) -> Tls:
    chain_key = properties.one_of(*_CHAIN_KEYS)
    chain, key = _identity(properties, chain_key)
    tls = Tls(
        trusted=read_trust(properties, *TRUST_KEYS),
        chain=chain,
        key=key,
        key_password=properties.text("ssl.key.password"),
        revocation_list=_revocation_list(properties),
        verifies=properties.choice("enable.ssl.certificate.verification", ("true", "false"), "true") == "true",
        # Java turns the check off with an empty value, librdkafka with `none`.
        verifies_host_names=properties.raw(_HOST_NAMES) not in ("", '""')
        and properties.choice(_HOST_NAMES, ("https", "none"), "https") == "https",
        ciphers=_ciphers(properties),
        versions=_versions(properties),
    )
    try:
        tls.context  # noqa: B018
    except (ssl.SSLError, ValueError) as error:
        raise properties.error(chain_key or "ssl.crl.location", _unusable(tls, error)) from None
    return tls


def read_trust(properties: Properties, *keys: str) -> str:
    key = properties.one_of(*keys)
    if key is None or properties.text(key) == "probe":  # librdkafka's word for the system's CAs
        return ""
    trusted = stores.certificates(properties, key)
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=trusted)
    except ssl.SSLError:
        raise properties.error(key, "holds a damaged certificate; copy it again in full") from None
    return trusted


def _identity(properties: Properties, chain_key: str | None) -> tuple[str, str]:
    key_key = properties.one_of(*_KEY_KEYS)
    if chain_key is None:
        if key_key:
            raise properties.error(key_key, f"a key needs its certificate; set one of {', '.join(_CHAIN_KEYS)}")
        return "", ""
    chain, key = stores.certificates_and_key(properties, chain_key)
    if key_key:
        key = stores.certificates_and_key(properties, key_key)[1]
    if not chain:
        raise properties.error(chain_key, "holds no certificate; expected PEM or PKCS12")
    if not key:
        raise properties.error(key_key or chain_key, f"found no private key; give it in one of {', '.join(_KEY_KEYS)}")
    return chain, key


def _unusable(tls: Tls, error: Exception) -> str:
    reason = getattr(error, "reason", None) or ""
    if reason in ("KEY_VALUES_MISMATCH", "KEY_TYPE_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
        return "the private key does not belong to this certificate"
    if "ENCRYPTED" in tls.key and "TOO_" not in reason:
        return "the private key is encrypted, and ssl.key.password is " + ("wrong" if tls.key_password else "not set")
    return f"OpenSSL cannot use it ({reason or 'damaged PEM'})"


def _revocation_list(properties: Properties) -> str:
    if not properties.given("ssl.crl.location"):
        return ""
    if b"BEGIN X509 CRL" not in properties.read("ssl.crl.location"):
        raise properties.error("ssl.crl.location", "holds no PEM revocation list")
    return str(properties.path("ssl.crl.location"))


def _ciphers(properties: Properties) -> str:
    ciphers = properties.text("ssl.cipher.suites")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers(ciphers or "DEFAULT")
    except (ssl.SSLError, ValueError):
        problem = "only OpenSSL's names for TLS 1.2 suites are understood, such as ECDHE-RSA-AES256-GCM-SHA384"
        raise properties.error("ssl.cipher.suites", problem) from None
    return ciphers


def _versions(properties: Properties) -> tuple[ssl.TLSVersion, ...]:
    names = (properties.text("ssl.enabled.protocols") or ",".join(_VERSIONS)).lower().replace(" ", "").split(",")
    # To Java, ssl.protocol is the newest version to offer.
    newest = properties.choice("ssl.protocol", ("TLS", "SSL", "TLSv1.2", "TLSv1.3"), "TLS").lower()
    allowed = [_VERSIONS[name] for name in names if name in _VERSIONS]
    if not (versions := [each for each in allowed if each <= _VERSIONS.get(newest, each)]):
        raise properties.error("ssl.enabled.protocols", "must allow TLSv1.2 or TLSv1.3, within ssl.protocol")
    return tuple(versions)


@contextmanager
def _private_file(text: str) -> Iterator[str]:
    """OpenSSL takes a key only from a file. On Linux that file is memory, so a read-only container works."""
    if hasattr(os, "memfd_create"):
        with open(os.memfd_create("key"), "w") as memory:  # noqa: PTH123
            memory.write(text)
            memory.flush()
            yield f"/proc/self/fd/{memory.fileno()}"
    else:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(text)
            file.flush()
            yield file.name
