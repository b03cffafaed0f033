"""Which client properties are honoured, which are harmless to ignore, and which must stop the program."""

import difflib

# Other spellings of one setting.
ALIASES = {
    "sasl.mechanisms": "sasl.mechanism",
    "sasl.oauthbearer.client.credentials.client.id": "sasl.oauthbearer.client.id",
    "sasl.oauthbearer.client.credentials.client.secret": "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.assertion.jwt.template.file": "sasl.oauthbearer.assertion.template.file",
}
_ASSERTION = (
    *("file", "algorithm", "template.file", "private.key.file", "private.key.pem", "private.key.passphrase"),
    *("claim.iss", "claim.sub", "claim.aud", "claim.exp.seconds", "claim.nbf.seconds", "claim.jti.include"),
)
LIBRDKAFKA_ONLY = frozenset(
    {
        *("sasl.username", "sasl.password", "sasl.oauthbearer.method", "sasl.oauthbearer.extensions"),
        *("sasl.oauthbearer.client.id", "sasl.oauthbearer.client.secret", "https.ca.location", "https.ca.pem"),
        *("ssl.ca.location", "ssl.ca.pem", "ssl.certificate.location", "ssl.certificate.pem", "ssl.crl.location"),
        *("ssl.key.location", "ssl.key.pem", "enable.ssl.certificate.verification"),
    }
)
JAVA_ONLY = frozenset(
    {
        *("sasl.jaas.config", "sasl.login.callback.handler.class", "sasl.client.callback.handler.class"),
        *("sasl.oauthbearer.header.urlencode", "sasl.oauthbearer.jwt.retriever.class"),
        *("ssl.truststore.location", "ssl.truststore.password", "ssl.truststore.certificates"),
        *("ssl.keystore.key", "ssl.keystore.certificate.chain", "ssl.protocol", "ssl.enabled.protocols"),
    }
)
HONOURED = (
    LIBRDKAFKA_ONLY
    | JAVA_ONLY
    | {
        *("security.protocol", "sasl.mechanism", "sasl.oauthbearer.token.endpoint.url", "sasl.oauthbearer.scope"),
        *("ssl.keystore.location", "ssl.keystore.password", "ssl.key.password", "ssl.cipher.suites"),
        *("ssl.endpoint.identification.algorithm", "client.id"),
        *("sasl.kerberos.service.name", "sasl.kerberos.principal", "sasl.kerberos.keytab"),
        *("sasl.oauthbearer.grant.type", "sasl.oauthbearer.metadata.authentication.type"),
        *(f"sasl.oauthbearer.assertion.{name}" for name in _ASSERTION),
    }
)

# Under a security prefix, yet they change neither who we are nor whom we trust. A store's type shows in its bytes.
_HARMLESS = (
    *("ssl.truststore.type", "ssl.keystore.type", "ssl.keymanager.algorithm", "ssl.trustmanager.algorithm"),
    *("ssl.secure.random.implementation", "sasl.kerberos.", "sasl.login.refresh.", "sasl.login.retry."),
    *("sasl.login.connect.timeout.ms", "sasl.login.read.timeout.ms"),
    *("sasl.oauthbearer.scope.claim.name", "sasl.oauthbearer.sub.claim.name"),
    # How a token is checked, which the broker does.
    *("sasl.oauthbearer.jwt.validator.class", "sasl.oauthbearer.expected.", "sasl.oauthbearer.jwks."),
    "sasl.oauthbearer.clock.skew.seconds",
    # For librdkafka's unsigned test tokens. Without an issuer or a token, the login is refused anyway.
    *("sasl.oauthbearer.config", "enable.sasl.oauthbearer.unsecure.jwt"),
)
_JAAS_OPTIONS = (
    *("username", "password", "clientId", "clientSecret", "scope", "awsRoleArn", "awsProfileName"),
    *("useKeyTab", "keyTab", "useTicketCache", "ticketCache"),
)
_SECURITY_PREFIXES = ("ssl.", "sasl.", "security.", "https.", "oauth.", "enable.ssl.", "enable.sasl.")


def why_refused(key: str) -> str | None:
    """Why a property that is not honoured cannot be ignored either."""
    if key.startswith(_HARMLESS):
        return None
    if key in _JAAS_OPTIONS:
        return f"{key} stands on a line of its own; end each line of sasl.jaas.config but the last with a backslash"
    plain = key.lower().replace("_", ".").replace("-", ".").removeprefix("kafka.").removeprefix("properties.")
    if plain.startswith(("producer.", "consumer.", "admin.", "schema.registry.")):
        return None
    about_security = plain.startswith(_SECURITY_PREFIXES)
    candidates = sorted(HONOURED - {"client.id"})
    if close := difflib.get_close_matches(plain, candidates, n=1, cutoff=0.85):
        return f"{key} is not a known setting; did you mean {close[0]}?"
    if about_security:
        return f"{key} is not supported, and a security setting is never ignored; remove it if it is not needed"
    return None
