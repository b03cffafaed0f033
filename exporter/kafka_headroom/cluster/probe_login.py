"""One SASL login, with the same mechanisms that the poll uses."""

import re

from kafka.net.sasl import get_sasl_mechanism

from kafka_headroom.cluster.probe_causes import StepError
from kafka_headroom.cluster.probe_wire import UNSUPPORTED_MECHANISM, Wire
from kafka_headroom.cluster.security.login import Login
from kafka_headroom.cluster.security.profile import Profile, protocol_name
from kafka_headroom.cluster.security.tokens import TokenError


def offered_mechanisms(wire: Wire) -> list[str]:
    """Asking for a mechanism that does not exist makes a SASL listener list its own."""
    wire.api_versions()
    error, mechanisms = wire.choose_mechanism("NONE")
    return _printable(mechanisms) if error == UNSUPPORTED_MECHANISM else []


def log_in(wire: Wire, profile: Profile, login: Login) -> str:
    """Says what worked, or raises StepError or TimeoutError."""
    try:
        _choose(wire, profile, login)
        accepted = _exchange(wire, login)
    except TimeoutError:
        raise
    except TokenError as error:
        detail, _, fix = str(error).partition("; ")
        raise StepError(f"no login token: {detail}", fix or "check that it is up, and its URL") from None
    except (OSError, ValueError, KeyError):  # brokers also refuse by hanging up
        accepted = False
    if not accepted:
        raise _refusal(login)
    method = "MSK IAM" if login.is_iam else login.mechanism
    return f"logged in with {method}"


def _choose(wire: Wire, profile: Profile, login: Login) -> None:
    error, mechanisms = wire.choose_mechanism(login.mechanism)
    if error == UNSUPPORTED_MECHANISM:
        raise StepError(
            f"this port does not offer the SASL mechanism {login.mechanism}",
            f"set sasl.mechanism to one of {', '.join(_printable(mechanisms))}",
        )
    if error:
        without = protocol_name(tls=profile.tls is not None, sasl=False)
        raise StepError(
            "wrong port type: this port takes no SASL login",
            f"use the broker's SASL port, or set security.protocol={without} and remove the credentials",
        )


def _exchange(wire: Wire, login: Login) -> bool:
    mechanism = get_sasl_mechanism(login.mechanism)(**login.kafka_python())
    while not mechanism.is_done():
        error, answer = wire.authenticate(mechanism.auth_bytes())
        if error:
            return False
        mechanism.receive(answer)
    return bool(mechanism.is_authenticated())


def _refusal(login: Login) -> StepError:
    """The broker's own words are left out, since they may quote what was sent."""
    if login.tokens is None:
        return StepError(
            f"authentication failed: wrong user name or password for {login.mechanism}",
            "check sasl.username and sasl.password (or sasl.jaas.config)",
        )
    login.tokens.distrust()
    if login.is_iam:
        fix = "check AWS_REGION, and that the identity is allowed kafka-cluster:Connect"
        return StepError("authentication failed: the broker refused the IAM signature", fix)
    fix = "check its expiry, issuer, audience and scope against the broker's sasl.oauthbearer settings"
    return StepError("authentication failed: the broker refused the OAUTHBEARER token", fix)


def _printable(mechanisms: list[str]) -> list[str]:
    return [name for name in mechanisms if re.fullmatch(r"[\w-]{1,40}", name)]
