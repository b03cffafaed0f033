"""The web config file of Prometheus's own exporters: TLS, client certificates, users and response headers."""

import difflib
import re
import ssl
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from kafka_headroom.model.errors import UserError

_BCRYPT_HASH = re.compile(r"\$2[aby]\$(0[4-9]|[12][0-9]|3[01])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")
_VERSIONS = {"TLS12": ssl.TLSVersion.TLSv1_2, "TLS13": ssl.TLSVersion.TLSv1_3}
_NO_CERTIFICATE, _REQUIRED = "NoClientCert", "RequireAndVerifyClientCert"
_CLIENT_AUTH_TYPES = (_NO_CERTIFICATE, "VerifyClientCertIfGiven", _REQUIRED)
_SECTIONS = ("tls_server_config", "http_server_config", "basic_auth_users")
_TLS_KEYS = (
    *("cert_file", "key_file", "client_auth_type", "client_ca_file", "client_allowed_sans"),
    *("min_version", "max_version", "prefer_server_cipher_suites"),
)
_HEADERS = (
    *("Content-Security-Policy", "Strict-Transport-Security"),
    *("X-Content-Type-Options", "X-Frame-Options", "X-XSS-Protection"),
)
_UNSUPPORTED = {
    "cert": "put the certificate in a file and set cert_file",
    "key": "put the key in a file and set key_file",
    "client_ca": "put the CA in a file and set client_ca_file",
    "cipher_suites": "remove it; only forward-secret suites are offered, and min_version: TLS13 narrows them",
    "curve_preferences": "remove it",
    "rate_limit": "remove it; a scrape only returns the last poll",
}


@dataclass(frozen=True)
class WebConfig:
    tls: ssl.SSLContext | None = None
    requires_certificate: bool = False
    allowed_names: frozenset[str] = frozenset()
    users: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # bcrypt hashes
    headers: Mapping[str, str] = field(default_factory=dict)
    files: tuple[Path, ...] = ()  # everything that it was read from


def read_web_config(path: Path) -> WebConfig:
    top = _Section(path, _compose(path), _SECTIONS)
    tls = top.section("tls_server_config", _TLS_KEYS)
    headers = top.section("http_server_config", ("http2", "headers")).section("headers", _HEADERS)
    users = top.section("basic_auth_users", None)
    for name in users.nodes:
        if not _BCRYPT_HASH.fullmatch(users.text(name)):
            raise users.error(name, "the password must be a bcrypt hash; `htpasswd -nBC 10 USER` makes one")
    return WebConfig(
        tls=_context(tls) if tls.nodes else None,
        requires_certificate=tls.text("client_auth_type") == _REQUIRED,
        allowed_names=frozenset(tls.texts("client_allowed_sans")),
        users={name: users.text(name).encode() for name in users.nodes},
        headers={
            name: " ".join(headers.text(name).encode("ascii", "replace").decode().split()) for name in headers.nodes
        },
        files=(path, *(tls.file(key) for key in tls.nodes if key.endswith("_file"))),
    )


def _compose(path: Path) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except OSError as error:
        raise UserError(f"cannot read the web config {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:  # its own text quotes the line, which may hold a password
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: not valid YAML; check the quotes, and indent with spaces") from None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"{path}: not YAML text; save it as UTF-8") from None
    return node


class _Section:
    """A YAML mapping whose errors give the line and never a value. A key without a value counts as absent."""

    def __init__(self, path: Path, node: yaml.Node | None, known: Collection[str] | None) -> None:
        self.path = path
        self.nodes: dict[str, yaml.Node] = {}
        if node is None or node.tag.endswith(":null"):
            return
        if not isinstance(node, yaml.MappingNode):
            raise self._error_at(node, "expected `key: value` lines here")
        for key_node, value in node.value:
            key = self._scalar(key_node)
            if key in self.nodes:
                raise self._error_at(key_node, f"{key} is given twice; remove one")
            if known is not None and key not in known:
                raise self._error_at(key_node, _unknown_key(key, known))
            if known is None or not value.tag.endswith(":null"):
                self.nodes[key] = value

    def section(self, key: str, known: Collection[str] | None) -> "_Section":
        return _Section(self.path, self.nodes.get(key), known)

    def text(self, key: str) -> str:
        return self._scalar(self.nodes[key]) if key in self.nodes else ""

    def texts(self, key: str) -> list[str]:
        node = self.nodes.get(key)
        items = node.value if isinstance(node, yaml.SequenceNode) else [node] if node else []
        return [self._scalar(item) for item in items]

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        if (value := self.text(key) or default) not in choices:
            raise self.error(key, f"{key} must be one of {', '.join(choices)}")
        return value

    def file(self, key: str) -> Path:
        if "-----BEGIN" in self.text(key):
            raise self.error(key, f"{key} must name a file, not hold its contents")
        path = self.path.parent / self.text(key)
        try:
            path.open("rb").close()
        except (OSError, ValueError) as error:
            raise self.error(key, f"cannot read {key} {path}: {getattr(error, 'strerror', error)}") from None
        return path

    def error(self, key: str, problem: str) -> UserError:
        return self._error_at(self.nodes.get(key) or next(iter(self.nodes.values())), problem)

    def _scalar(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode):
            raise self._error_at(node, "expected a single value here")
        return str(node.value).strip()

    def _error_at(self, node: yaml.Node, problem: str) -> UserError:
        return UserError(f"{self.path}:{node.start_mark.line + 1}: {problem}")


def _unknown_key(key: str, known: Collection[str]) -> str:
    if key in _UNSUPPORTED:
        return f"{key} is not supported: {_UNSUPPORTED[key]}"
    if close := difflib.get_close_matches(key, known, n=1):
        return f"unknown key {key!r}; did you mean {close[0]}?"
    return f"unknown key; this level takes {', '.join(known)}"


def _context(tls: _Section) -> ssl.SSLContext:
    for key in ("cert_file", "key_file"):
        if not tls.text(key):
            raise tls.error(key, f"tls_server_config needs {key}")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = _VERSIONS[tls.choice("min_version", _VERSIONS, "TLS12")]
    context.maximum_version = _VERSIONS[tls.choice("max_version", _VERSIONS, "TLS13")]
    if context.minimum_version > context.maximum_version:
        raise tls.error("max_version", "max_version is below min_version")
    try:
        # Without a password OpenSSL would ask for one on the terminal.
        context.load_cert_chain(tls.file("cert_file"), tls.file("key_file"), password="")
    except OSError:
        problem = "cert_file and key_file must be a PEM certificate and its own unencrypted PEM key"
        raise tls.error("key_file", problem) from None
    _verify_clients(tls, context)
    return context


def _verify_clients(tls: _Section, context: ssl.SSLContext) -> None:
    if tls.choice("client_auth_type", _CLIENT_AUTH_TYPES, _NO_CERTIFICATE) == _NO_CERTIFICATE:
        for key in ("client_ca_file", "client_allowed_sans"):
            if key in tls.nodes:
                raise tls.error(key, f"{key} has no effect without client_auth_type: {_REQUIRED}")
        return
    if not tls.text("client_ca_file"):
        raise tls.error("client_auth_type", "verifying clients needs client_ca_file")
    try:
        context.load_verify_locations(tls.file("client_ca_file"))
    except OSError:
        raise tls.error("client_ca_file", "client_ca_file holds no PEM certificate") from None
    # Optional in the handshake so that probes get through; each request is then checked for one.
    context.verify_mode = ssl.CERT_OPTIONAL
