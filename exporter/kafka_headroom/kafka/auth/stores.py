"""Certificates and keys as PEM text, whatever form they were given in."""

import re
import shlex
import ssl
import warnings
from pathlib import Path

from kafka_headroom.kafka.auth.properties import Properties
from kafka_headroom.text.decoding import decode

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \1-----", re.DOTALL)
_LEGACY_HEADERS = re.compile(r"\s*Proc-Type:\s*4,ENCRYPTED\s*DEK-Info:\s*([\w-]+,(?:[0-9A-F]{16}){1,2})")
_JAVA_STORES = (b"\xfe\xed\xfe\xed", b"\xce\xce\xce\xce")  # JKS and JCEKS
_PASSWORD_OF = {
    f"{store}.location": f"{store}.password" for store in ("ssl.truststore", "ssl.keystore", "oauth.ssl.truststore")
}


def certificates(properties: Properties, key: str) -> str:
    if not (found := _blocks(_pem(properties, key), "CERTIFICATE")):
        raise properties.error(key, "holds no certificate; expected PEM (-----BEGIN CERTIFICATE-----) or PKCS12")
    return found


def certificates_and_key(properties: Properties, key: str) -> tuple[str, str]:
    """Either may be empty."""
    pem = _pem(properties, key)
    return _blocks(pem, "CERTIFICATE"), _blocks(pem, "PRIVATE KEY")


def private_key(text: str) -> str:
    """Java also takes a key's base64 with no lines around it."""
    framed = text if "-----BEGIN" in text else f"-----BEGIN PRIVATE KEY-----{text}-----END PRIVATE KEY-----"
    return _blocks(framed, "PRIVATE KEY")


def _pem(properties: Properties, key: str) -> str:
    if not key.endswith(".location"):
        return properties.text(key)
    path = properties.path(key)
    if path.is_dir():  # as OpenSSL's own folder of CAs
        named = [file for file in sorted(path.iterdir()) if re.search(r"\.(pem|crt|cer|\d)$", file.name)]
        return "".join(decode(properties.read(key, file)) for file in named if file.is_file())
    data = properties.read(key)
    if data.startswith(_JAVA_STORES):
        raise properties.error(key, _jks_advice(path))
    if "-----BEGIN" in (text := decode(data)) or not data.startswith(b"\x30"):
        return text
    # PKCS12 is a sequence that starts with its version, 3; a certificate's starts with another sequence.
    return _from_pkcs12(properties, key, data) if b"\x02\x01\x03" in data[:8] else ssl.DER_cert_to_PEM_cert(data)


def _blocks(pem: str, kind: str) -> str:
    """Properties files and environment variables lose or escape the line breaks, which OpenSSL insists on."""
    found = ""
    for label, body in _BLOCK.findall(pem.replace("\\r", "").replace("\\n", "\n")):
        if label.endswith(kind):
            legacy = _LEGACY_HEADERS.match(body)
            headers = f"Proc-Type: 4,ENCRYPTED\nDEK-Info: {legacy[1]}\n\n" if legacy else ""
            lines = re.findall(".{1,64}", re.sub(r"[^A-Za-z0-9+/=]", "", body[legacy.end() :] if legacy else body))
            found += "\n".join([f"-----BEGIN {label}-----", headers + "\n".join(lines), f"-----END {label}-----\n"])
    return found


def _jks_advice(path: Path) -> str:
    source, target = shlex.quote(str(path)), shlex.quote(str(path.with_name(path.name.removesuffix(".jks") + ".p12")))
    return (
        "this is a JKS store, which only Java reads; convert it and name the new file: "
        f"keytool -importkeystore -srckeystore {source} -destkeystore {target} -deststoretype PKCS12"
    )


def _from_pkcs12(properties: Properties, key: str, data: bytes) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12

    password_key = _PASSWORD_OF.get(key, "ssl.key.password")
    password = properties.text(password_key) or properties.text("ssl.key.password")
    try:
        with warnings.catch_warnings(action="ignore"):  # about the encodings that older keytools write
            private, own, others = pkcs12.load_key_and_certificates(data, password.encode() or None)
    except ValueError:
        problem = "is wrong, or the file is damaged" if password else "is not set"
        raise properties.error(key, f"cannot open this PKCS12 store: {password_key} {problem}") from None
    parts = [each.public_bytes(Encoding.PEM) for each in (own, *others) if each]
    if private:
        parts.append(private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return b"".join(parts).decode()
