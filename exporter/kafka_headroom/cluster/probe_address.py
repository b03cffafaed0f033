"""One address, step by step: its name, the connection, TLS, Kafka's protocol and the login."""

import socket
import ssl
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Any

from kafka_headroom.cluster import probe_causes as causes
from kafka_headroom.cluster.probe_causes import StepError
from kafka_headroom.cluster.probe_login import log_in, offered_mechanisms
from kafka_headroom.cluster.probe_wire import NotKafkaError, Wire, offers_metadata
from kafka_headroom.cluster.security.profile import Profile
from kafka_headroom.cluster.security.tls import Tls
from kafka_headroom.model.diagnosis import Outcome, Step
from kafka_headroom.model.units import format_duration

_EXPLAIN_SECONDS = 5  # the caller has already waited its whole timeout
_SECOND_LOOK_SECONDS = 2
_EXPIRY_NOTICE_SECONDS = 7 * 86400


@dataclass
class Visit:
    address: str
    steps: list[Step] = field(default_factory=list)  # up to the first that failed
    api_versions: dict[int, tuple[int, int]] = field(default_factory=dict)

    @property
    def failure(self) -> Step | None:
        return next((step for step in self.steps if step.outcome is Outcome.FAILED), None)


def visit_all(addresses: Sequence[str], profile: Profile, timeout: float) -> list[Visit]:
    """All at once. The threads are daemons because nothing can interrupt a name lookup."""
    visitors = [_Visitor(address, profile, timeout) for address in addresses]
    threads = [threading.Thread(target=visitor.run, name="probe", daemon=True) for visitor in visitors]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + timeout + _SECOND_LOOK_SECONDS + 1
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
    return [visitor.result() for visitor in visitors]


def explain_failure(bootstrap: Sequence[str], profile: Profile, timeout: float) -> str:
    visits = visit_all(bootstrap, profile, min(timeout, _EXPLAIN_SECONDS))
    if working := [visit.address for visit in visits if not visit.failure]:
        return (
            f"{working[0]} accepts a connection now, but the cluster did not answer within {format_duration(timeout)}; "
            "raise --timeout, or run `kafka-headroom doctor` to check the addresses that the brokers advertise"
        )
    addresses_of: dict[str, list[str]] = {}
    for visit in visits:
        if step := visit.failure:
            addresses_of.setdefault(f"{step.detail}; {step.fix}", []).append(visit.address)
    return ". ".join(f"{', '.join(addresses)}: {cause}" for cause, addresses in addresses_of.items())


class _Visitor:
    def __init__(self, address: str, profile: Profile, timeout: float) -> None:
        self._visit, self._profile, self._timeout = Visit(address), profile, timeout
        host, colon, port = address.rpartition(":")
        self._host, self._port = (host.strip("[]"), port) if colon else (address, "9092")
        self._peer: tuple[Any, ...] = ()
        self._step, self._finished = "name", False

    def run(self) -> None:
        try:
            with closing(self._connect(self._resolve())) as wire:
                self._converse(wire)
        except StepError as error:
            self._visit.steps.append(self._failed(error))
        self._finished = True

    def result(self) -> Visit:
        if self._finished:
            return self._visit
        return Visit(self._visit.address, [*self._visit.steps, self._failed(causes.silence(self._step, self._timeout))])

    def _failed(self, error: StepError) -> Step:
        return Step(error.step or self._step, Outcome.FAILED, error.detail, self._visit.address, error.fix)

    def _passed(self, detail: str, warning_fix: str | None = None) -> None:
        outcome = Outcome.WARNING if warning_fix else Outcome.OK
        self._visit.steps.append(Step(self._step, outcome, detail, self._visit.address, warning_fix))

    def _resolve(self) -> list[tuple[Any, ...]]:
        if not (self._port.isdecimal() and 0 < int(self._port) < 65536):
            raise StepError("the port is not a number from 1 to 65535", "write HOST:PORT")
        try:
            found = socket.getaddrinfo(self._host, int(self._port), type=socket.SOCK_STREAM)
        except (OSError, ValueError):
            detail = f"cannot resolve the host name {self._host}"
            raise StepError(detail, "check its spelling, and this machine's DNS") from None
        peers: list[tuple[Any, ...]] = list(dict.fromkeys(entry[4] for entry in found))
        self._passed("resolves to " + ", ".join(peer[0] for peer in peers))
        return peers

    def _connect(self, peers: list[tuple[Any, ...]]) -> Wire:
        self._step = "connection"
        errors = []
        for self._peer in peers:
            try:
                wire = Wire(self._host, self._peer, self._timeout)
            except OSError as error:
                errors.append(error)
            else:
                self._passed("the port is open")
                return wire
        raise causes.no_connection(errors[-1], self._timeout)

    def _converse(self, wire: Wire) -> None:
        profile = self._profile
        try:
            self._step = "tls" if profile.tls else "protocol"
            secured = wire.start_tls(profile.tls.context) if profile.tls else None
            # In TLS 1.3 a refused client certificate shows only on the first read.
            self._visit.api_versions = wire.api_versions()
        except OSError as error:
            raise self._why_no_kafka(error) from None
        if secured and profile.tls:
            self._describe_tls(secured, profile.tls)
        self._step = "protocol"
        if not offers_metadata(self._visit.api_versions):
            raise StepError("this is a controller's port, not a broker's", "use a port from advertised.listeners")
        self._step = "login"
        try:
            self._passed(self._log_in(wire))
        except TimeoutError:
            raise causes.silence("login", self._timeout) from None

    def _describe_tls(self, secured: ssl.SSLSocket, tls: Tls) -> None:
        version = secured.version()
        if not (certificate := secured.getpeercert()):
            detail = f"{version}, but the broker's certificate is not verified"
            return self._passed(detail, "remove enable.ssl.certificate.verification")
        if not tls.verifies_host_names:
            detail = f"{version}, but the broker's host name is not verified"
            return self._passed(detail, "remove ssl.endpoint.identification.algorithm")
        left = ssl.cert_time_to_seconds(str(certificate["notAfter"])) - time.time()
        detail = f"{version}; the broker's certificate is trusted, and expires in {format_duration(left)}"
        return self._passed(detail, "renew the broker's certificate" if left < _EXPIRY_NOTICE_SECONDS else None)

    def _log_in(self, wire: Wire) -> str:
        if self._profile.login:
            return log_in(wire, self._profile, self._profile.login)
        try:
            wire.metadata(self._visit.api_versions)
        except TimeoutError:
            raise
        except OSError:
            raise causes.login_needed(self._profile, self._mechanisms(self._profile.tls)) from None
        shown = self._profile.tls and self._profile.tls.chain
        return "a client certificate is set, and no SASL login is asked for" if shown else "none is asked for"

    def _why_no_kafka(self, error: OSError) -> StepError:
        tls = self._profile.tls
        if isinstance(error, ssl.SSLCertVerificationError):
            return causes.untrusted(error, self._host, has_ca=bool(tls and tls.trusted))
        if isinstance(error, TimeoutError):
            return causes.silence(self._step, self._timeout)
        if tls and (mechanisms := self._mechanisms(None)) is not None:
            return causes.wrong_port_type(wants_tls=False, mechanisms=mechanisms)
        speaks_tls = self._speaks_tls()
        if speaks_tls and not tls:
            return causes.wrong_port_type(wants_tls=True, mechanisms=self._mechanisms(Tls(verifies=False)))
        if tls and not isinstance(error, NotKafkaError) and (speaks_tls or "ALERT" in str(error)):
            return causes.refused_by_broker(error, has_certificate=bool(tls.chain))
        return causes.not_kafka(error)

    # A second look sends no credentials but the client certificate that was already shown.

    def _speaks_tls(self) -> bool:
        try:
            with closing(Wire(self._host, self._peer, _SECOND_LOOK_SECONDS)) as wire:
                wire.start_tls(Tls(verifies=False).context)
        except OSError as error:
            return "ALERT" in str(error)
        return True

    def _mechanisms(self, tls: Tls | None) -> list[str] | None:
        """Empty if the listener wants no login; None if Kafka cannot be spoken that way."""
        with suppress(OSError), closing(Wire(self._host, self._peer, _SECOND_LOOK_SECONDS)) as wire:
            if tls:
                wire.start_tls(tls.context)
            return offered_mechanisms(wire)
        return None
