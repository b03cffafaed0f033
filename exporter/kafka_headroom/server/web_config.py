"""The web config file of Prometheus's own exporters: TLS, client certificates, users and response headers."""

import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from kafka_headroom.text.yaml_file import YamlFile, read_yaml

_TLS = "tls_server_config"
_BCRYPT_HASH = re.compile(r"\$2[aby]\$(0[4-9]|[12][0-9]|3[01])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")
_VERSIONS = {"TLS12": ssl.TLSVersion.TLSv1_2, "TLS13": ssl.TLSVersion.TLSv1_3}
_UNSUPPORTED = {
    (_TLS, "cert"): "put the certificate in a file and set cert_file",
    (_TLS, "key"): "put the key in a file and set key_file",
    (_TLS, "client_ca"): "put the CA in a file and set client_ca_file",
    (_TLS, "cipher_suites"): "only forward-secret suites are offered, and min_version: TLS13 narrows them",
    (_TLS, "curve_preferences"): "remove it",
    ("rate_limit",): "remove it; a scrape only returns the last poll",
}


@dataclass(frozen=True)
class WebConfig:
    tls: ssl.SSLContext | None = None
    requires_certificate: bool = False
    allowed_names: frozenset[str] = frozenset()
    users: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # bcrypt hashes
    headers: Mapping[str, str] = field(default_factory=dict)
    files: tuple[Path, ...] = ()  # everything that it was read from


def _bcrypt_hash(value: object) -> str:
    if not _BCRYPT_HASH.fullmatch(text := str(value).strip()):
        raise ValueError("must be a bcrypt hash, not a password; `htpasswd -nBC 10 USER` makes one")
    return text


def _header_value(text: str) -> str:
    if not text.isascii():
        raise ValueError("must be ASCII text")
    return " ".join(text.split())


_Version = Literal["TLS12", "TLS13"]
_HeaderName = Literal[
    "Content-Security-Policy",
    "Strict-Transport-Security",
    "X-Content-Type-Options",
    "X-Frame-Options",
    "X-XSS-Protection",
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        return (
            {key: value for key, value in data.items() if value not in (None, {})} if isinstance(data, dict) else data
        )


class _TlsSection(_Section):
    cert_file: str
    key_file: str
    client_auth_type: Literal["NoClientCert", "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"] = "NoClientCert"
    client_ca_file: str = ""
    client_allowed_sans: list[str] = []
    min_version: _Version = "TLS12"
    max_version: _Version = "TLS13"
    prefer_server_cipher_suites: bool = True  # the server's order always applies


class _HttpSection(_Section):
    http2: bool = False  # clients fall back to HTTP/1.1
    headers: dict[_HeaderName, Annotated[str, AfterValidator(_header_value)]] = {}


class _File(_Section):
    tls_server_config: _TlsSection | None = None
    http_server_config: _HttpSection = _HttpSection()
    basic_auth_users: dict[str, Annotated[str, BeforeValidator(_bcrypt_hash)]] = {}


def read_web_config(path: Path) -> WebConfig:
    source = read_yaml(path)
    for location, fix in _UNSUPPORTED.items():
        if location in source.lines:
            raise source.error(location, f"is not supported: {fix}")
    parsed = source.validate(_File)
    users = {name: hashed.encode() for name, hashed in parsed.basic_auth_users.items()}
    headers = {str(name): value for name, value in parsed.http_server_config.headers.items()}
    if (tls := parsed.tls_server_config) is None:
        return WebConfig(users=users, headers=headers, files=(path,))
    keys = ["cert_file", "key_file"] + (["client_ca_file"] if tls.client_ca_file else [])
    files = {key: _readable(source, key, getattr(tls, key), path.parent) for key in keys}
    context = _context(source, tls, files)
    _verify_clients(source, tls, files, context)
    required = tls.client_auth_type == "RequireAndVerifyClientCert"
    return WebConfig(context, required, frozenset(tls.client_allowed_sans), users, headers, (path, *files.values()))


def _readable(source: YamlFile, key: str, name: str, folder: Path) -> Path:
    if "-----BEGIN" in name or "\0" in name:
        raise source.error((_TLS, key), "must name a file, not hold its contents")
    path = folder / name.strip()
    try:
        path.open("rb").close()
    except OSError as error:
        raise source.error((_TLS, key), f"cannot read {path}: {error.strerror}") from None
    return path


def _context(source: YamlFile, tls: _TlsSection, files: Mapping[str, Path]) -> ssl.SSLContext:
    if _VERSIONS[tls.min_version] > _VERSIONS[tls.max_version]:
        raise source.error((_TLS, "max_version"), "is below min_version")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version, context.maximum_version = _VERSIONS[tls.min_version], _VERSIONS[tls.max_version]
    try:
        # Without a password OpenSSL would ask for one on the terminal.
        context.load_cert_chain(files["cert_file"], files["key_file"], password="")
    except OSError:
        problem = "must be the unencrypted PEM key of the PEM certificate in cert_file"
        raise source.error((_TLS, "key_file"), problem) from None
    return context


def _verify_clients(source: YamlFile, tls: _TlsSection, files: Mapping[str, Path], context: ssl.SSLContext) -> None:
    if tls.client_auth_type == "NoClientCert":
        for key in ("client_ca_file", "client_allowed_sans"):
            if getattr(tls, key):
                raise source.error((_TLS, key), "has no effect without client_auth_type: RequireAndVerifyClientCert")
        return
    if not tls.client_ca_file:
        raise source.error((_TLS, "client_auth_type"), "verifying clients needs client_ca_file")
    try:
        context.load_verify_locations(files["client_ca_file"])
    except OSError:
        raise source.error((_TLS, "client_ca_file"), "holds no PEM certificate") from None
    # Optional in the handshake so that probes get through; each request is then checked for one.
    context.verify_mode = ssl.CERT_OPTIONAL
