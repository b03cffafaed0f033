"""The ways of asking an issuer for a token, under Kafka's, librdkafka's and Strimzi's names."""

import json
import ssl

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth.tokens import TokenError
from lab.issuer import Issuer, unsigned_token
from tests.kafka.auth.test_tokens import MODULE, OAUTH, java, provider

JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"
JWT_ASSERTION = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
CLIENT = 'oauth.client.id="me" oauth.client.secret="s3cret"'


@pytest.fixture(scope="module")
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def issuer(rsa_key):
    with Issuer({"me": "s3cret"}) as issuer:
        issuer.public_keys["app"] = rsa_key.public_key()
        yield issuer


@pytest.fixture
def signing(issuer, rsa_key, tmp_path):
    """The settings of a client that signs assertions, with more of them named after `sasl.oauthbearer.`."""
    (tmp_path / "key.pem").write_bytes(rsa_key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    own = {
        "token.endpoint.url": issuer.url,
        "assertion.private.key.file": tmp_path / "key.pem",
        "assertion.claim.sub": "app",
        "assertion.claim.aud": issuer.url,
    }
    return lambda more: OAUTH | {f"sasl.oauthbearer.{key}": value for key, value in (own | more).items()}


def strimzi(issuer, options):
    return {**OAUTH, "sasl.jaas.config": f'{MODULE} oauth.token.endpoint.uri="{issuer.url}" {options};'}


def test_settings_that_do_not_change_the_login_are_accepted(issuer):
    harmless = {
        "jwt.validator.class": "org.apache.kafka.common.security.oauthbearer.DefaultJwtValidator",
        "expected.audience": "kafka",
        "jwks.endpoint.refresh.ms": "3600000",
        "clock.skew.seconds": "30",
        "grant.type": "client_credentials",
        "metadata.authentication.type": "none",
        "config": "principal=me",
        "assertion.algorithm": "RS256",
        "assertion.claim.exp.seconds": "300",
    }
    settings = java(issuer) | {f"sasl.oauthbearer.{key}": value for key, value in harmless.items()}
    options = "oauth.connect.timeout.seconds=9 oauth.read.timeout.seconds=9 oauth.http.retries=1 oauth.username.claim=x"
    assert [provider(settings).token(), provider(strimzi(issuer, f"{CLIENT} {options}")).token()] == issuer.issued


@pytest.mark.parametrize(
    "choice",
    [
        {"grant.type": JWT_BEARER},
        {"jwt.retriever.class": "org.apache.kafka.common.security.oauthbearer.JwtBearerJwtRetriever"},
    ],
)
def test_the_jwt_bearer_grant(issuer, signing, choice):
    assert [provider(signing(choice | {"scope": "kafka"})).token()] == issuer.issued
    (form,) = issuer.forms
    assert form == {"grant_type": JWT_BEARER, "scope": "kafka", "assertion": form["assertion"]}


def test_a_client_assertion_from_a_template_is_new_for_each_request(issuer, signing, tmp_path):
    template = tmp_path / "template.json"
    template.write_text(json.dumps({"header": {"kid": "k1"}, "payload": {"iss": "app", "team": "ops"}}), "utf-16")
    issuer.lifetime = -1
    more = {"jwt.template.file": template, "claim.jti.include": "true", "claim.exp.seconds": "90"}
    source = provider(signing({"client.id": "app"} | {f"assertion.{key}": value for key, value in more.items()}))
    assert [source.token(), source.token()] == issuer.issued
    first, second = (
        jwt.decode_complete(form.pop("client_assertion"), options={"verify_signature": False}) for form in issuer.forms
    )
    assert issuer.forms[0] == {
        "grant_type": "client_credentials",
        "client_id": "app",
        "client_assertion_type": JWT_ASSERTION,
    }
    assert first["header"] == {"alg": "RS256", "typ": "JWT", "kid": "k1"}
    now = first["payload"]["iat"]
    assert first["payload"].items() > {"iss": "app", "team": "ops", "exp": now + 90, "nbf": now - 60}.items()
    assert first["payload"]["jti"] != second["payload"]["jti"]


def test_an_encrypted_key_and_its_mistakes(issuer, signing, ca, tmp_path):
    identity = ca.issue("app")
    (tmp_path / "key.pem").write_text(identity.key_pem("hunter2"))
    (tmp_path / "list.json").write_text("[]")
    (tmp_path / "other.json").write_text('{"payload": {"sub": "other"}}')
    right = {"assertion.algorithm": "ES256", "assertion.private.key.passphrase": "hunter2"}
    for wrong, problem in (
        ({"assertion.private.key.passphrase": "hunter3"}, "passphrase is wrong"),
        ({"assertion.private.key.passphrase": ""}, "passphrase is not set"),
        ({"assertion.algorithm": ""}, "cannot sign with RS256"),
        ({"assertion.claim.exp.seconds": "5m"}, "whole number of seconds"),
        ({"assertion.template.file": tmp_path / "list.json"}, "expected JSON of the form"),
        ({"assertion.template.file": tmp_path / "other.json"}, "differs from the sub in the template"),
    ):
        with pytest.raises(UserError, match=problem):
            provider(signing(right | wrong))
    with pytest.raises(TokenError, match=r"invalid_grant\); check the client id, assertion"):
        provider(signing(right)).token()
    issuer.public_keys["app"] = identity.certificate.public_key()
    assert [provider(signing(right)).token()] == issuer.issued


@pytest.mark.parametrize(
    ("options", "form"),
    [
        (f'{CLIENT} oauth.audience="kafka"', {"grant_type": "client_credentials", "audience": "kafka"}),
        (f'{CLIENT} oauth.refresh.token="r1"', {"grant_type": "refresh_token", "refresh_token": "r1"}),
        (
            'oauth.client.id="public" oauth.refresh.token.location="{folder}/refresh"',
            {"grant_type": "refresh_token", "refresh_token": "r2", "client_id": "public"},
        ),
        (
            f'{CLIENT} oauth.password.grant.username="ann" oauth.password.grant.password="${{{{env:PASSWORD}}}}"',
            {"grant_type": "password", "username": "ann", "password": "a&b${env:HOME}"},
        ),
    ],
)
def test_strimzis_grants(issuer, tmp_path, monkeypatch, options, form):
    monkeypatch.setenv("PASSWORD", "a&b${env:HOME}")
    (tmp_path / "refresh").write_text("r2\n")
    assert [provider(strimzi(issuer, options.format(folder=tmp_path))).token()] == issuer.issued
    assert issuer.forms == [form]


def test_strimzis_files_of_assertions_and_tokens(issuer, rsa_key, tmp_path):
    assertion, token = jwt.encode({"sub": "app", "aud": issuer.url}, rsa_key, "RS256"), unsigned_token("me", 60)
    (tmp_path / "assertion").write_text(assertion + "\n")
    (tmp_path / "token").write_text(token + "\n")
    options = f'oauth.client.assertion.location="{tmp_path}/assertion" oauth.include.accept.header=false'
    source = provider(strimzi(issuer, f'oauth.client.id="app" {options} oauth.sasl.extension.pool="p1"'))
    assert ([source.token()], source.extensions()) == (issuer.issued, {"pool": "p1"})
    assert (issuer.forms[0]["client_assertion"], issuer.headers[0]["Accept"]) == (assertion, None)
    for option in (f'oauth.access.token="{token}"', f'oauth.access.token.location="{tmp_path}/token"'):
        assert provider({**OAUTH, "sasl.jaas.config": f"{MODULE} {option};"}).token() == token


@pytest.mark.parametrize("prefix", ["oauth.", ""], ids=["strimzi", "kafka"])
def test_the_issuers_own_trust_store(ca, tmp_path, prefix):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*ca.issue("issuer", ["other.example"]).write(tmp_path, "issuer"))
    (tmp_path / "trust.p12").write_bytes(ca.truststore("changeit"))
    store = f'{CLIENT} {prefix}ssl.truststore.location="{tmp_path}/trust.p12" {prefix}ssl.truststore.type=PKCS12'
    password, any_name = (
        f"{prefix}ssl.truststore.password=changeit",
        f'{prefix}ssl.endpoint.identification.algorithm=""',
    )
    with Issuer({"me": "s3cret"}, tls=context) as issuer:
        with pytest.raises(UserError, match=r"ssl.truststore.password is not set"):
            provider(strimzi(issuer, store))
        for options, problem in ((f"{store} {password}", "mismatch"), (f"{CLIENT} {any_name}", "issuer certificate")):
            with pytest.raises(TokenError, match=problem):
                provider(strimzi(issuer, options)).token()
        assert [provider(strimzi(issuer, f"{store} {password} {any_name}")).token()] == issuer.issued
