"""The steps of `doctor` that only real brokers have: the addresses, and the requests that they offer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kafka_headroom.kafka.auth.profile import Profile
from kafka_headroom.kafka.auth.tokens import TokenError, claims
from kafka_headroom.kafka.probe.address import AddressProbe, probe_addresses
from kafka_headroom.kafka.wire import apis
from kafka_headroom.model.diagnosis import Grantee, Outcome, Step

_NEEDED = (apis.METADATA, apis.LIST_OFFSETS, apis.OFFSET_FETCH, apis.LIST_GROUPS)
_LOST_WITHOUT = {
    apis.DESCRIBE_CONFIGS: "retention settings, unless `assume` gives them",
    apis.DESCRIBE_LOG_DIRS: "headroom by size",
    apis.DESCRIBE_GROUPS: "which topics a group's members read",
    apis.FETCH: "marker checks and samples",
}


@dataclass(frozen=True)
class BootstrapProbe:
    steps: list[Step]
    open_addresses: list[str]
    sees_every_topic: bool | None


def probe_bootstrap(bootstrap: Sequence[str], profile: Profile, timeout: float) -> BootstrapProbe:
    probes = probe_addresses(bootstrap, profile, timeout, ask_rights=True)
    steps = [step for probe in probes for step in probe.steps]
    if not (working := [probe for probe in probes if not probe.failure]):
        return BootstrapProbe(steps, [], None)
    # One bootstrap address is enough.
    steps = [replace(step, outcome=Outcome.WARNING) if step.outcome is Outcome.FAILED else step for step in steps]
    addresses = [probe.address for probe in working]
    return BootstrapProbe([*steps, _api_versions(working[0])], addresses, working[0].sees_every_topic)


def probe_brokers(brokers: Mapping[int, str], profile: Profile, timeout: float) -> list[Step]:
    nodes = sorted(brokers)
    probes = probe_addresses([brokers[node] for node in nodes], profile, timeout)
    return [_broker(node, probe) for node, probe in zip(nodes, probes, strict=True)]


def _broker(node: int, probe: AddressProbe) -> Step:
    failure = probe.failure or _api_versions(probe)
    if failure.outcome is not Outcome.FAILED:
        return Step("broker", Outcome.OK, f"broker {node} answers at {probe.address}", probe.address)
    fix = f"{failure.fix}; this address comes from the broker's advertised.listeners"
    without = "the partitions that it leads and the groups that it coordinates"
    message = f"broker {node} at {probe.address}: {failure.message}"
    return Step("broker", Outcome.FAILED, message, probe.address, fix, without)


def _api_versions(probe: AddressProbe) -> Step:
    def lacking(wanted: Sequence[apis.Api]) -> list[apis.Api]:
        return [api for api in wanted if api.version_for(probe.versions) is None]

    if needed := lacking(_NEEDED):
        message = "the broker is too old: it lacks " + ", ".join(f"{api.name} version {api.oldest}" for api in needed)
        return Step("api-versions", Outcome.FAILED, message, probe.address, "use Kafka 2.8 or later")
    if optional := lacking(list(_LOST_WITHOUT)):
        message = "the broker does not offer " + ", ".join(api.name for api in optional)
        without = "; ".join(_LOST_WITHOUT[api] for api in optional)
        return Step("api-versions", Outcome.WARNING, message, probe.address, without=without)
    return Step("api-versions", Outcome.OK, "every request that a poll sends is offered", probe.address)


def grantee_of(profile: Profile, bootstrap: str) -> Grantee:
    """By Kafka's default rules; a cluster can map names in other ways."""
    is_iam = bool(profile.login and profile.login.is_iam)
    principal = "the AWS identity" if is_iam else f"User:{_user_name(profile)}"
    return Grantee(principal, bootstrap, secured=profile.protocol != "PLAINTEXT", is_iam=is_iam)


def _user_name(profile: Profile) -> str:
    if profile.login and profile.login.tokens:
        try:
            return str(claims(profile.login.tokens.current().value).get("sub", "NAME"))
        except TokenError:
            return "NAME"
    if profile.login:
        return profile.login.tickets.user_name if profile.login.tickets else profile.login.username
    if profile.tls and profile.tls.chain:
        from cryptography import x509

        return x509.load_pem_x509_certificates(profile.tls.chain.encode())[0].subject.rfc4514_string()
    return "ANONYMOUS"
