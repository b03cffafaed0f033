"""The message for each way in which a connection fails: its cause and its fix."""

import ssl

from kafka_headroom.kafka.auth.login import Login
from kafka_headroom.kafka.auth.profile import Profile, protocol_name
from kafka_headroom.kafka.auth.tickets import KerberosError
from kafka_headroom.kafka.auth.tokens import TokenError
from kafka_headroom.kafka.wire.connection import ProtocolError

# OpenSSL's X509_V_ERR codes.
_NOT_YET_VALID, _EXPIRED, _REVOKED, _WRONG_HOST, _WRONG_ADDRESS = 9, 10, 23, 62, 64
_UNKNOWN_ISSUER = (2, 7, 18, 19, 20, 21)
_CA_SETTINGS = "ssl.ca.location (or ssl.truststore.location)"


class StepError(Exception):
    def __init__(self, cause: str, fix: str, step: str | None = None) -> None:
        super().__init__(cause)
        self.cause, self.fix, self.step = cause, fix, step


def silence(step: str) -> StepError:
    if step == "name":
        return StepError("cannot resolve the host name: the lookup timed out", "check this machine's DNS")
    if step == "connection":
        return StepError("the connection timed out", "check the address, routes and firewalls")
    if step == "login":
        return StepError("the login timed out", "check the broker, and the issuer if there is one; or raise --timeout")
    return StepError("the port is open, but the request timed out", "check that it is a broker's, and a healthy one")


def no_connection(error: Exception) -> StepError:
    if isinstance(error, ConnectionRefusedError):
        return StepError("connection refused", "check the port, and that the broker is running")
    cause = getattr(error, "strerror", None) or "not a valid address"
    return StepError(f"unreachable ({cause})", "check the address, routes and firewalls")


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


def refused_by_broker(error: Exception, *, has_certificate: bool) -> StepError:
    if isinstance(error, ProtocolError):
        return not_kafka(error)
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
    cause = "this port expects TLS, not plaintext" if wants_tls else "this port is plaintext, not TLS"
    needed = protocol_name(tls=wants_tls, sasl=bool(mechanisms))
    other_port = "" if wants_tls else "use the broker's TLS port, or "
    return StepError(f"wrong port type: {cause}", f"{other_port}set security.protocol={needed} in the client config")


def no_token(error: TokenError) -> StepError:
    cause, _, fix = str(error).partition("; ")
    return StepError(f"authentication failed for lack of a token: {cause}", fix or "check its URL, and that it is up")


def no_ticket(error: KerberosError) -> StepError:
    cause, _, fix = str(error).partition("; ")
    return StepError(f"authentication failed for lack of a ticket: {cause}", fix)


def no_login(profile: Profile, mechanisms: list[str] | None) -> StepError:
    """`mechanisms` are those that the port offers, or None if it would not say."""
    login, tls = profile.login, profile.tls is not None
    if mechanisms is None or not (login or mechanisms):
        return StepError("the broker hung up after the first request", "check that it is up, and look in its log")
    if login is None:
        return StepError(
            f"wrong port type: this port requires SASL authentication ({', '.join(mechanisms)})",
            f"set security.protocol={protocol_name(tls=tls, sasl=True)}, sasl.mechanism and the credentials "
            "in the client config",
        )
    if not mechanisms:
        return StepError(
            "wrong port type: this port takes no SASL login",
            f"use the broker's SASL port, or set security.protocol={protocol_name(tls=tls, sasl=False)} "
            "and remove the credentials",
        )
    if login.mechanism not in mechanisms:
        return StepError(
            f"this port does not offer the SASL mechanism {login.mechanism}",
            f"set sasl.mechanism to one of {', '.join(mechanisms)}",
        )
    return _refused_credentials(login)


def _refused_credentials(login: Login) -> StepError:
    """The broker's own words are left out, since they may quote what was sent."""
    if login.is_iam:
        fix = "check AWS_REGION, and that the identity is allowed kafka-cluster:Connect"
        return StepError("authentication failed: the broker refused the IAM signature", fix)
    if login.tickets:
        fix = "check that the broker's keytab is current, its sasl.kerberos.principal.to.local.rules, and both clocks"
        return StepError("authentication failed: the broker refused the Kerberos ticket", fix)
    if login.tokens:
        fix = "check its expiry, issuer, audience and scope against the broker's sasl.oauthbearer settings"
        return StepError("authentication failed: the broker refused the OAUTHBEARER token", fix)
    fix = "check sasl.username and sasl.password (or sasl.jaas.config)"
    return StepError(f"authentication failed: wrong user name or password for {login.mechanism}", fix)


def not_kafka(error: Exception) -> StepError:
    fix = "use a port from the broker's advertised.listeners"
    if isinstance(error, ConnectionError | ssl.SSLEOFError):
        return StepError("the other side hung up without speaking Kafka", f"{fix}, and check that it is up", "protocol")
    return StepError("wrong port type: this port does not speak Kafka", fix, "protocol")
