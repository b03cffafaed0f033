"""The JWT that proves who we are to an issuer (RFC 7523): read from a file, or signed here for each request."""

import json
import re
import time
import uuid
from collections.abc import Callable
from typing import Any

from kafka_headroom.kafka.auth import stores
from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.text.decoding import decode

_PREFIX = "sasl.oauthbearer.assertion."
FILE, TEXT = _PREFIX + "file", "oauth.client.assertion"
_KEY_FILE, _KEY_PEM, _PASSPHRASE = (f"{_PREFIX}private.key.{form}" for form in ("file", "pem", "passphrase"))
_TEMPLATE = _PREFIX + "template.file"
_CLAIMS = {name: f"{_PREFIX}claim.{name}" for name in ("iss", "sub", "aud")}
KEYS = (FILE, _KEY_FILE, _KEY_PEM, _TEMPLATE, *_CLAIMS.values())
NEEDED = f"set {_KEY_FILE} or {FILE}"


def read_assertion(properties: Properties) -> Callable[[], str] | None:
    """A file wins over a key, as in Kafka's clients."""
    if given := properties.given(FILE, TEXT):
        text = properties.secret(given[0], is_file=given[0] == FILE)
        return lambda: text
    if key := properties.one_of(_KEY_FILE, _KEY_PEM):
        return _signer(properties, key)
    if given := properties.given(*KEYS):
        raise properties.error(given[0], f"has no effect without a key to sign with; {NEEDED}")
    return None


def _signer(properties: Properties, key_name: str) -> Callable[[], str]:
    import jwt

    algorithm = properties.choice(_PREFIX + "algorithm", ("RS256", "ES256"), "RS256")
    key = _private_key(properties, key_name, algorithm)
    header, payload = _template(properties)
    for claim, name in _CLAIMS.items():
        # Java lets the template win, and librdkafka the property.
        if (value := properties.text(name)) and payload.setdefault(claim, value) != value:
            raise properties.error(name, f"differs from the {claim} in the template; keep one of them")
    life, head_start = _seconds(properties, "exp", 300), _seconds(properties, "nbf", 60)
    has_id = properties.choice(_PREFIX + "claim.jti.include", ("true", "false"), "false") == "true"

    def sign() -> str:
        now = int(time.time())
        own = {"iat": now, "exp": now + life, "nbf": now - head_start, **({"jti": str(uuid.uuid4())} if has_id else {})}
        return jwt.encode(payload | own, key, algorithm, header | {"alg": algorithm, "typ": "JWT"})

    try:
        sign()
    except (jwt.PyJWTError, TypeError):
        raise properties.error(_TEMPLATE, "does not make a valid JWT; kid and iss must be strings") from None
    return sign


def _private_key(properties: Properties, name: str, algorithm: str) -> Any:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric import ec, rsa
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    pem = stores.private_key(properties.secret(name, is_file=name == _KEY_FILE))
    is_encrypted, passphrase = "ENCRYPTED" in pem, properties.text(_PASSPHRASE)
    try:
        key = load_pem_private_key(pem.encode(), passphrase.encode() if is_encrypted else None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        locked = f"the key is encrypted, and {_PASSPHRASE} is {'wrong' if passphrase else 'not set'}"
        raise properties.error(name, locked if is_encrypted else "holds no private key; expected PEM") from None
    is_p256 = isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, ec.SECP256R1)
    if not (is_p256 if algorithm == "ES256" else isinstance(key, rsa.RSAPrivateKey)):
        fix = f"{_PREFIX}algorithm is RS256 for an RSA key, and ES256 for a P-256 key"
        raise properties.error(name, f"this key cannot sign with {algorithm}; {fix}")
    return key


def _template(properties: Properties) -> tuple[dict[str, Any], dict[str, Any]]:
    if not properties.given(_TEMPLATE):
        return {}, {}
    try:
        found = json.loads(decode(properties.read(_TEMPLATE)))
        return {**found.get("header", {})}, {**found.get("payload", {})}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise properties.error(_TEMPLATE, 'expected JSON of the form {"header": {...}, "payload": {...}}') from None


def _seconds(properties: Properties, claim: str, default: int) -> int:
    name = f"{_PREFIX}claim.{claim}.seconds"
    if not re.fullmatch("[0-9]{1,9}", text := properties.text(name) or str(default)):
        raise properties.error(name, "must be a whole number of seconds")
    return int(text)
