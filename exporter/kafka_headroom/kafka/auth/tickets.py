"""Kerberos tickets from MIT's library: shared by every connection, and renewed before they expire.

Nothing can interrupt a call to the KDC. So each has a thread, which a login waits for until its deadline.
"""

import logging
import math
import re
import shutil
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from kafka_headroom.errors import ClusterError

log = logging.getLogger(__name__)

_RENEW_AT = 0.6  # of the life that is left. MIT renews from a keytab only after half of it
_RETRY_SECONDS = 2
_ROUNDING_SECONDS = 1.5  # MIT counts whole seconds
_GIVE_UP_SECONDS = 60  # after which a call that still hangs no longer keeps another from starting
_KDC_FIX = "check that it is up and reachable, and its address in krb5.conf (KRB5_CONFIG names that file)"
_CACHE_FIX = "run kinit, or name a keytab in the client config (sasl.kerberos.kinit.cmd is never run)"
_KEYTAB_FIX = "export the keytab again, and check the principal against `klist -k`"
# MIT's error codes, as offsets in its krb5 table.
_FIXES = {
    6: "check the principal and its realm",
    7: "check sasl.kerberos.service.name, and connect by the host name that is in the broker's principal",
    14: "export the keytab with an encryption type that krb5.conf and the KDC both allow",
    18: "have the principal unlocked",
    24: _KEYTAB_FIX,
    31: _KEYTAB_FIX,
    37: "set this machine's clock",
    154: "add the realm and its KDC to krb5.conf (KRB5_CONFIG names that file)",
    156: _KDC_FIX,
    181: _KEYTAB_FIX,
    224: "write the principal as NAME@REALM, or set default_realm in krb5.conf (KRB5_CONFIG names that file)",
}
_NOT_IN_CACHE = (141, 195)
_KRB5_TABLE = 0x96C73A00


class KerberosError(ClusterError):
    """No ticket could be had. The message is the cause, a semicolon and the fix."""


class Tickets:
    def __init__(self, *, service: str, principal: str | None, keytab: Path | None, cache: str | None) -> None:
        """Without a keytab, tickets come from `cache`, or else from the default ticket cache."""
        self.service, self.principal = service, principal
        self._keytab = keytab
        self._cache = _private_cache() if keytab else cache
        self._logged_in_as = principal
        self._renew_at = self._expires_at = math.inf
        self._calls: dict[str, tuple[float, Future[None]]] = {}
        self._lock = threading.Lock()

    @property
    def user_name(self) -> str:
        """What Kafka's default rule makes of the principal."""
        return re.split("[/@]", self._logged_in_as or "NAME")[0]

    def renew_if_due(self) -> None:
        """Returns at once, so that a KDC that is away costs nothing while the tickets last."""
        if time.monotonic() >= self._renew_at:
            self._start("", self._renew)

    def context_for(self, host: str, deadline: float) -> tuple[Any, bytes]:
        """A GSSAPI context for that broker, and its first token. Raises KerberosError."""
        if self._keytab and not self._has_ticket():
            _wait(self._start("", self._from_keytab), deadline)
        _wait(self._start(host, partial(self._first_step, host)), deadline)
        return self._first_step(host)  # the broker's ticket is in the cache now

    def _start(self, name: str, work: Callable[[], object]) -> Future[None]:
        """A call of that name which is still under way is shared, so that threads do not pile up behind a KDC."""
        with self._lock:
            began, call = self._calls.get(name, (0.0, None))
            if call is None or call.done() or time.monotonic() - began > _GIVE_UP_SECONDS:
                call = Future()
                self._calls[name] = time.monotonic(), call
                threading.Thread(target=_run, args=(work, call), name="kerberos", daemon=True).start()
            return call

    def _credentials(self, *, with_keytab: bool = False) -> Any:
        import gssapi

        name = gssapi.Name(self.principal, gssapi.NameType.kerberos_principal) if self.principal else None
        store = {"ccache": self._cache} if self._cache else {}
        if self._keytab:  # an empty one keeps MIT from renewing by itself, in the middle of a login
            store["client_keytab"] = f"FILE:{self._keytab}" if with_keytab else "MEMORY:empty"
        found = gssapi.Credentials(name=name, usage="initiate", mechs=[gssapi.MechType.kerberos], store=store or None)
        self._logged_in_as = str(found.name)
        if with_keytab or self._renew_at == math.inf:
            self._plan_renewal(found.lifetime)
        return found

    def _plan_renewal(self, seconds_left: float) -> None:
        now = time.monotonic()
        self._renew_at, self._expires_at = now + max(_RENEW_AT * seconds_left, _RETRY_SECONDS), now + seconds_left

    def _seconds_left(self) -> float:
        with suppress(KerberosError), self.explained():
            return float(self._credentials().lifetime)
        return 0

    def _has_ticket(self) -> bool:
        return self._seconds_left() > 1

    def _from_keytab(self) -> None:
        # With an expired ticket in the cache, MIT would hide why no new one came, and ask only every 30 seconds.
        if self._renew_at < math.inf and not self._has_ticket():
            self._cache, self._renew_at = _private_cache(), math.inf
        with self.explained():
            self._credentials(with_keytab=True)

    def _renew(self) -> None:
        known_end = self._expires_at  # something else may have put a later ticket in the cache since
        if self._keytab:
            self._from_keytab()
        else:
            self._in_cache()
        if not (left := self._seconds_left()) or time.monotonic() + left < known_end + _ROUNDING_SECONDS:
            log.warning("cannot renew the Kerberos ticket", extra={"seconds_left": left})

    def _in_cache(self) -> None:
        # GSSAPI cannot renew a ticket without a key, so Kafka's own clients run kinit for it too.
        if kinit := shutil.which("kinit"):
            command = [kinit, "-R", *(["-c", self._cache] if self._cache else [])]
            with suppress(subprocess.TimeoutExpired):
                subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIVE_UP_SECONDS)
        self._plan_renewal(self._seconds_left() or math.inf)

    def _first_step(self, host: str) -> tuple[Any, bytes]:
        import gssapi

        with self.explained():
            context = gssapi.SecurityContext(
                name=gssapi.Name(f"{self.service}@{host}", gssapi.NameType.hostbased_service),
                creds=self._credentials(),
                mech=gssapi.MechType.kerberos,
                usage="initiate",
            )
            return context, context.step()

    @contextmanager
    def explained(self) -> Iterator[None]:
        """MIT's messages name principals and files, and never a key."""
        from gssapi.exceptions import GSSError

        try:
            yield
        except GSSError as error:
            said = re.findall(r"(?:Major|Minor) \(\d+\): (.*?)(?=, Minor \(|$)", str(error))
            cause = said[-1 if error.min_code else 0].replace(";", ",")
            code = error.min_code - _KRB5_TABLE
            if self._keytab and code in _NOT_IN_CACHE:  # MIT turns to the cache when the keytab lacks the principal
                raise KerberosError(f"the keytab has no key for {self.principal or 'anyone'}; {_KEYTAB_FIX}") from None
            fix = _FIXES.get(code, _KEYTAB_FIX if self._keytab else _CACHE_FIX)
            raise KerberosError(f"Kerberos says: {cause}; {fix}") from None


def _private_cache() -> str:
    """In memory, so that a read-only container works and the user's own cache is left alone."""
    return f"MEMORY:kafka-headroom-{uuid.uuid4().hex}"


def _run(work: Callable[[], object], call: Future[None]) -> None:
    try:
        work()
    except Exception as error:
        call.set_exception(error)
    else:
        call.set_result(None)


def _wait(call: Future[None], deadline: float) -> None:
    try:
        call.result(max(deadline - time.monotonic(), 0))
    except TimeoutError:
        raise KerberosError(f"the Kerberos KDC did not answer in time; {_KDC_FIX}") from None
