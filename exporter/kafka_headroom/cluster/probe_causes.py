"""The words for each way in which a connection fails: the cause, and the fix."""

import ssl

from kafka_headroom.cluster.probe_wire import NotKafkaError
from kafka_headroom.cluster.security.profile import Profile, protocol_name
from kafka_headroom.model.units import format_duration

# OpenSSL's X509_V_ERR codes.
_NOT_YET_VALID, _EXPIRED, _REVOKED, _WRONG_HOST, _WRONG_ADDRESS = 9, 10, 23, 62, 64
_UNKNOWN_ISSUER = (2, 7, 18, 19, 20, 21)
_CA_SETTINGS = "ssl.ca.location (or ssl.truststore.location)"


class StepError(Exception):
    def __init__(self, detail: str, fix: str, step: str | None = None) -> None:
        super().__init__(detail)
        self.detail, self.fix, self.step = detail, fix, step


def silence(step: str, timeout: float) -> StepError:
    waited = format_duration(timeout)
    if step == "name":
        return StepError(f"cannot resolve the host name: no answer within {waited}", "check this machine's DNS")
    if step == "connection":
        return StepError(f"the connection timed out after {waited}", "check the address, routes and firewalls")
    return StepError(f"connected, but got no answer within {waited}", "check that this is a broker, and a healthy one")


def no_connection(error: OSError, timeout: float) -> StepError:
    if isinstance(error, TimeoutError):
        return silence("connection", timeout)
    if isinstance(error, ConnectionRefusedError):
        return StepError("connection refused", "check the port, and that the broker is running")
    return StepError(f"cannot connect ({error.strerror})", "check the address, routes and firewalls")


def untrusted(error: ssl.SSLCertVerificationError, host: str, *, has_ca: bool) -> StepError:
    if error.verify_code in (_WRONG_HOST, _WRONG_ADDRESS):
        return StepError(
            f"wrong host name: the broker's TLS certificate is not issued for {host}",
            "connect by a name that is in the certificate, or add this one to it",
        )
    if error.verify_code in _UNKNOWN_ISSUER:
        trusted = "the CA that was given" if has_ca else "any CA that this system trusts"
        return StepError(
            f"the broker's TLS certificate is not signed by {trusted}",
            f"set {_CA_SETTINGS} to the CA certificate that signed it",
        )
    if error.verify_code in (_NOT_YET_VALID, _EXPIRED):
        state = "has expired" if error.verify_code == _EXPIRED else "is not valid yet"
        return StepError(f"the broker's TLS certificate, or its CA's, {state}", "renew it, or set this machine's clock")
    fix = "replace it" if error.verify_code == _REVOKED else f"check it against {_CA_SETTINGS}"
    return StepError(f"the broker's TLS certificate is not trusted ({error.verify_message})", fix)


def refused_by_broker(error: OSError, *, has_certificate: bool) -> StepError:
    reason = getattr(error, "reason", None) or ""
    if "PROTOCOL_VERSION" in reason or "HANDSHAKE_FAILURE" in reason:
        fix = "check ssl.enabled.protocols and ssl.cipher.suites against the broker's"
        return StepError("the broker shares no TLS version or cipher with this client", fix)
    if has_certificate:
        fix = "check that it has not expired, and that the broker trusts its CA"
        return StepError("the broker refused the TLS client certificate", fix)
    fix = "set ssl.certificate.location and ssl.key.location (or ssl.keystore.location)"
    return StepError("the broker requires a TLS client certificate (mTLS)", fix)


def wrong_port_type(*, wants_tls: bool, mechanisms: list[str] | None) -> StepError:
    detail = "this port expects TLS, not plaintext" if wants_tls else "this port is plaintext, not TLS"
    needed = protocol_name(tls=wants_tls, sasl=bool(mechanisms))
    other_port = "" if wants_tls else "use the broker's TLS port, or "
    return StepError(f"wrong port type: {detail}", f"{other_port}set security.protocol={needed} in the client config")


def login_needed(profile: Profile, mechanisms: list[str] | None) -> StepError:
    if not mechanisms:
        return StepError("the broker hung up on the first request", "look in the broker's log")
    needed = protocol_name(tls=profile.tls is not None, sasl=True)
    return StepError(
        f"wrong port type: this port requires SASL authentication ({', '.join(mechanisms)})",
        f"set security.protocol={needed}, sasl.mechanism and the credentials in the client config",
    )


def not_kafka(error: OSError) -> StepError:
    fix = "use a port from the broker's advertised.listeners"
    if not isinstance(error, NotKafkaError | ssl.SSLError) or isinstance(error, ssl.SSLEOFError):
        return StepError("the other side hung up without speaking Kafka", f"{fix}, and check that it is up", "protocol")
    speaks_http = isinstance(error, NotKafkaError) and error.first_bytes in (b"HTTP", b"<!DO", b"<htm")
    detail = "this port speaks HTTP, not Kafka" if speaks_http else "this port does not speak Kafka"
    return StepError(f"wrong port type: {detail}", fix, "protocol")
