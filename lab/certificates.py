"""Certificates made for one test run."""

import ipaddress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    BestAvailableEncryption,
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs12,
)


@dataclass(frozen=True)
class Identity:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @classmethod
    def authority(cls, name="lab-ca"):
        return _make(name, None, (), 30)

    def issue(self, name, hosts=(), days=30):
        """Negative `days` gives one that has expired."""
        return _make(name, self, hosts, days)

    @property
    def pem(self):
        return self.certificate.public_bytes(Encoding.PEM).decode()

    def key_pem(self, password=None, form=PrivateFormat.PKCS8):
        return self.key.private_bytes(Encoding.PEM, form, _encryption(password)).decode()

    def keystore(self, password):
        return pkcs12.serialize_key_and_certificates(b"key", self.key, self.certificate, None, _encryption(password))

    def truststore(self, password):
        return pkcs12.serialize_key_and_certificates(None, None, None, [self.certificate], _encryption(password))

    def revoke(self, identity):
        """A revocation list, as PEM."""
        now = datetime.now(UTC)
        entry = x509.RevokedCertificateBuilder(identity.certificate.serial_number, now).build()
        builder = x509.CertificateRevocationListBuilder(self.certificate.subject, now, now + timedelta(days=1))
        return builder.add_revoked_certificate(entry).sign(self.key, hashes.SHA256()).public_bytes(Encoding.PEM)

    def write(self, folder, name, password=None):
        """The paths of the certificate and of the key."""
        certificate, key = folder / f"{name}.crt", folder / f"{name}.key"
        certificate.write_text(self.pem)
        key.write_text(self.key_pem(password))
        return certificate, key


def _encryption(password):
    return BestAvailableEncryption(password.encode()) if password else NoEncryption()


def _make(name, issuer, hosts, days):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signer = issuer.key if issuer else key
    builder = (
        x509.CertificateBuilder(subject_name=subject, public_key=key.public_key())
        .issuer_name(issuer.certificate.subject if issuer else subject)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=10))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
    )
    if hosts:
        names = [
            x509.IPAddress(ipaddress.ip_address(host)) if host[0].isdigit() else x509.DNSName(host) for host in hosts
        ]
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    return Identity(builder.sign(signer, hashes.SHA256()), key)
