import json
import socket
import ssl
import sys
import time
from types import SimpleNamespace

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import load_security, tokens
from kafka_headroom.kafka.auth.tokens import TokenError
from kafka_headroom.kafka.records.confluent import sample_records
from kafka_headroom.model.cluster.fault import Fault
from lab.iam_gate import REGION, is_signed_by
from lab.issuer import Issuer

OAUTH = {"security.protocol": "SASL_SSL", "sasl.mechanism": "OAUTHBEARER"}
MODULE = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required"
IAM = {**OAUTH, "sasl.login.callback.handler.class": "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler"}


@pytest.fixture
def issuer():
    with Issuer({"me": "s3cret"}) as issuer:
        yield issuer


@pytest.fixture
def clock(monkeypatch):
    """Seconds to add to the time that the token cache sees."""
    clock = SimpleNamespace(
        ahead=0, time=lambda: time.time() + clock.ahead, monotonic=lambda: time.monotonic() + clock.ahead
    )
    monkeypatch.setattr(tokens, "time", clock)
    return clock


def provider(settings):
    return load_security(None, settings).kafka_python()["sasl_oauth_token_provider"]


def java(issuer, secret="s3cret"):
    options = f'clientId="me" clientSecret="{secret}" scope="kafka read" extension_logicalCluster="lkc-1"'
    return {**OAUTH, "sasl.oauthbearer.token.endpoint.url": issuer.url, "sasl.jaas.config": f"{MODULE} {options};"}


def test_both_clients_share_one_token(issuer):
    security = load_security(None, java(issuer))
    value, _, _, extensions = security.librdkafka()["oauth_cb"]("")
    other = security.kafka_python()["sasl_oauth_token_provider"]
    assert [value] == [other.token()] == issuer.issued
    assert extensions == other.extensions() == {"logicalCluster": "lkc-1"}
    assert issuer.forms == [{"grant_type": "client_credentials", "scope": "kafka read"}]


def test_strimzi_names(issuer):
    options = f'oauth.client.id="me" oauth.client.secret="s3cret" oauth.token.endpoint.uri="{issuer.url}"'
    assert [provider({**OAUTH, "sasl.jaas.config": f"{MODULE} {options};"}).token()] == issuer.issued


def test_a_token_is_renewed_early_and_outlasts_an_issuer_outage(issuer, clock):
    source = provider(java(issuer))
    first = source.token()
    issuer.answer, clock.ahead = (503, {}, "away"), 0.75 * issuer.lifetime
    assert source.token() == source.token() == first
    assert len(issuer.forms) == 2
    clock.ahead = issuer.lifetime + 1
    with pytest.raises(TokenError, match="HTTP 503"):
        source.token()
    issuer.answer, clock.ahead = None, clock.ahead + 5
    assert source.token() == issuer.issued[1]


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (None, r"refused the login \(HTTP 401, invalid_client\)"),
        ((400, {}, json.dumps({"error": "mistyped"})), r"refused the login \(HTTP 400\)"),
        ((302, {"Location": "/elsewhere"}, ""), "answered HTTP 302"),
        ((200, {}, "<html>Sign in</html>"), "gave no access token"),
        ((200, {}, json.dumps({"access_token": "two\x01fields"})), "gave no access token"),
    ],
)
def test_bad_answers_are_named_and_never_quoted(issuer, answer, problem):
    issuer.answer = answer
    with pytest.raises(TokenError, match=problem) as raised:
        provider(java(issuer, "mistyped")).token()
    assert "mistyped" not in str(raised.value)


def test_the_issuers_certificate_is_verified(ca, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*ca.issue("issuer", ["127.0.0.1"]).write(tmp_path, "issuer"))
    with Issuer({"me": "s3cret"}, tls=context) as issuer:
        with pytest.raises(TokenError, match="its certificate is not trusted"):
            provider(java(issuer)).token()
        for key in ("https.ca.pem", "ssl.truststore.certificates"):
            assert provider({**java(issuer), key: ca.pem}).token() == issuer.issued[-1]


class TestIam:
    @pytest.fixture(autouse=True)
    def _region(self, monkeypatch):
        monkeypatch.setenv("AWS_REGION", REGION)

    def test_the_token_is_signed_with_the_keys_given(self, monkeypatch):
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUP")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
        token = provider(IAM).token()
        assert is_signed_by(token, {"MADEUP": "made-up"})
        assert not is_signed_by(token, {"MADEUP": "another"})

    def test_no_credentials(self):
        with pytest.raises(TokenError, match="found no AWS credentials"):
            provider(IAM).token()

    @pytest.mark.parametrize(
        ("options", "function", "arguments"),
        [
            ('awsRoleArn="arn:made-up"', "generate_auth_token_from_role_arn", ("arn:made-up", "kafka-headroom")),
            ('awsProfileName="made-up"', "generate_auth_token_from_profile", ("made-up",)),
        ],
    )
    def test_a_role_or_profile_is_handed_to_the_signer(self, monkeypatch, options, function, arguments):
        signer = SimpleNamespace(**{function: lambda *given: (repr(given), 1000 * (time.time() + 900))})
        monkeypatch.setattr("aws_msk_iam_sasl_signer.MSKAuthTokenProvider", signer, raising=False)
        token = provider({**IAM, "sasl.jaas.config": f"{MODULE} {options};"}).token()
        assert token == repr((REGION, *arguments))

    def test_without_the_extra(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
        with pytest.raises(UserError, match=r"install kafka-headroom\[msk\]"):
            provider(IAM)


def test_sampling_without_a_token_is_quietly_unavailable(issuer, capfd):
    security = load_security(None, java(issuer, "mistyped"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert sample_records([address], security, "orders", 0, 0, 1, 1, 1) is Fault.UNAVAILABLE
    assert capfd.readouterr().err == ""
