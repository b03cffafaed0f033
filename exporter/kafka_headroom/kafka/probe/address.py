"""One address, step by step: its name, the connection, TLS, Kafka's protocol and the login.

A broker gives no reason when it refuses a client, so after a failure the address is tried with other security settings.
"""

import socket
import ssl
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from kafka_headroom.kafka.auth.profile import Profile
from kafka_headroom.kafka.auth.tickets import KerberosError
from kafka_headroom.kafka.auth.tls import Tls
from kafka_headroom.kafka.auth.tokens import TokenError
from kafka_headroom.kafka.probe import causes
from kafka_headroom.kafka.probe.causes import StepError
from kafka_headroom.kafka.probe.connection import TracedConnection, offered_mechanisms, speaks_tls
from kafka_headroom.kafka.wire.apis import METADATA, Versions
from kafka_headroom.model.diagnosis import Outcome, Step
from kafka_headroom.text.units import DAY, format_duration

_EXPLAIN_SECONDS = 5  # the caller has already waited
_GRACE_SECONDS = 0.8  # after a timeout, for that second try and the report
_EXPIRY_NOTICE_SECONDS = 7 * DAY


@dataclass
class AddressProbe:
    """What probing one address found."""

    address: str
    steps: list[Step] = field(default_factory=list)  # up to the first that failed
    versions: Versions = field(default_factory=dict)
    sees_every_topic: bool | None = None

    @property
    def failure(self) -> Step | None:
        return next((step for step in self.steps if step.outcome is Outcome.FAILED), None)


def probe_addresses(
    addresses: Sequence[str], profile: Profile, timeout: float, *, ask_rights: bool = False
) -> list[AddressProbe]:
    """Probe the addresses in parallel. The threads are daemons because nothing can interrupt a name lookup."""
    probers = [_Prober(address, profile, timeout, ask_rights) for address in addresses]
    threads = [threading.Thread(target=prober.run, name="probe", daemon=True) for prober in probers]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + timeout + _GRACE_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return [prober.result() for prober in probers]


def explain_failure(bootstrap: Sequence[str], profile: Profile, timeout: float) -> str:
    """Why no connection could be made, and the fix. Tries each address once more, step by step."""
    probes = probe_addresses(bootstrap, profile, min(timeout, _EXPLAIN_SECONDS))
    if working := [probe.address for probe in probes if not probe.failure]:
        return (
            f"{working[0]} accepts a connection now, but did not give the cluster's metadata in time; "
            "raise --timeout, or run `kafka-headroom doctor`"
        )
    addresses_of: dict[str, list[str]] = {}
    for probe in probes:
        if step := probe.failure:
            addresses_of.setdefault(f"{step.message}; {step.fix}", []).append(probe.address)
    return ". ".join(f"cannot connect to {', '.join(each)}: {cause}" for cause, each in addresses_of.items())


class _Prober:
    def __init__(self, address: str, profile: Profile, timeout: float, ask_rights: bool) -> None:
        self._address, self._profile, self._ask_rights = address, profile, ask_rights
        self._deadline = time.monotonic() + timeout
        self._host = address.rpartition(":")[0].strip("[]")
        self._connection = TracedConnection(address, profile)
        self._probe, self._finished = AddressProbe(address), False

    def run(self) -> None:
        try:
            self._resolve()
            with closing(self._connection):
                self._connect_and_log_in()
        except StepError as error:
            self._probe.steps.append(self._failed(error))
        self._finished = True

    def result(self) -> AddressProbe:
        if self._finished:
            return self._probe
        return AddressProbe(self._address, [*self._probe.steps, self._failed(causes.silence(self._step))])

    @property
    def _step(self) -> str:
        return self._connection.step if self._probe.steps else "name"

    def _failed(self, error: StepError) -> Step:
        return Step(error.step or self._step, Outcome.FAILED, error.cause, self._address, error.fix)

    def _passed(self, name: str, message: str, warning_fix: str | None = None) -> None:
        outcome = Outcome.WARNING if warning_fix else Outcome.OK
        self._probe.steps.append(Step(name, outcome, message, self._address, warning_fix))

    def _resolve(self) -> None:
        try:
            found = socket.getaddrinfo(self._host, None, type=socket.SOCK_STREAM)
        except (OSError, ValueError):
            cause = f"cannot resolve the host name {self._host}"
            raise StepError(cause, "check its spelling, and this machine's DNS") from None
        self._passed("name", "resolves to " + ", ".join(dict.fromkeys(str(entry[4][0]) for entry in found)))

    def _connect_and_log_in(self) -> None:
        connection, failure = self._connection, None
        try:
            connection.open(self._deadline)
            if METADATA.version_for(connection.versions) is not None:
                self._probe.sees_every_topic = connection.try_metadata(self._deadline, name_a_topic=self._ask_rights)
        except Exception as error:  # what is not Kafka can make a decoder raise anything
            failure = error
        if connection.step != "connection":
            self._passed("connection", "the port is open")
        if connection.step == "login" and self._profile.tls:
            self._describe_tls(self._profile.tls)
        if failure:
            raise self._why(failure)
        if METADATA.key not in connection.versions:
            cause = "wrong port type: this is a controller's port, not a broker's"
            raise StepError(cause, "use a port from the brokers' advertised.listeners", "protocol")
        self._probe.versions = connection.versions
        self._passed("login", self._how_logged_in())

    def _describe_tls(self, tls: Tls) -> None:
        version, expires = self._connection.tls_version, self._connection.certificate_expires
        if expires is None:
            message = f"{version}, but the broker's certificate is not verified"
            self._passed("tls", message, "remove enable.ssl.certificate.verification")
        elif not tls.verifies_host_names:
            message = f"{version}, but the broker's host name is not verified"
            self._passed("tls", message, "remove ssl.endpoint.identification.algorithm")
        else:
            left = expires - time.time()
            message = f"{version}; the broker's certificate is trusted, and expires in {format_duration(left)}"
            self._passed("tls", message, "renew the broker's certificate" if left < _EXPIRY_NOTICE_SECONDS else None)

    def _how_logged_in(self) -> str:
        if login := self._profile.login:
            return f"logged in with {'MSK IAM' if login.is_iam else login.mechanism}"
        has_certificate = self._profile.tls and self._profile.tls.chain
        return "a client certificate is set, and nothing more is asked for" if has_certificate else "none is asked for"

    def _why(self, error: Exception) -> StepError:
        if isinstance(error, TimeoutError):
            # A plaintext listener may take the start of a TLS handshake for the length of a request, and wait.
            if self._step == "tls" and (mechanisms := self._mechanisms(None)) is not None:
                return causes.wrong_port_type(wants_tls=False, mechanisms=mechanisms)
            return causes.silence(self._step)
        if self._step == "connection":
            return causes.no_connection(error)
        if isinstance(error, TokenError):
            return causes.no_token(error)
        if isinstance(error, KerberosError):
            return causes.no_ticket(error)
        if self._step != "login":
            return self._why_no_kafka(error)
        if self._profile.login and self._profile.login.tokens:
            self._profile.login.tokens.renew_soon()
        return causes.no_login(self._profile, self._mechanisms(self._profile.tls))

    def _why_no_kafka(self, error: Exception) -> StepError:
        tls = self._profile.tls
        if isinstance(error, ssl.SSLCertVerificationError):
            return causes.untrusted(error, self._host, has_ca=bool(tls and tls.trusted))
        if tls and (mechanisms := self._mechanisms(None)) is not None:
            return causes.wrong_port_type(wants_tls=False, mechanisms=mechanisms)
        if not speaks_tls(self._address, self._deadline):
            return causes.not_kafka(error)
        if tls:
            return causes.refused_by_broker(error, has_certificate=bool(tls.chain))
        return causes.wrong_port_type(wants_tls=True, mechanisms=self._mechanisms(Tls(verifies=False)))

    def _mechanisms(self, tls: Tls | None) -> list[str] | None:
        """Empty if the listener wants no login; None if Kafka cannot be spoken that way."""
        with suppress(Exception):
            return offered_mechanisms(self._address, tls, self._deadline + _GRACE_SECONDS / 2)
        return None
