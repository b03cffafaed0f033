"""Everything that needs a broker with logins and an authorizer. One file, so that parallel runs start only one."""

import base64
import shlex
import subprocess
from contextlib import closing, contextmanager
from pkgutil import iter_modules
from time import time

import pytest

from kafka_headroom.cli import commands
from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.kafka.auth import load_security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.kafka.records.confluent import sample_records
from kafka_headroom.model.cluster.fault import Fault
from kafka_headroom.model.names import NameFilter
from kafka_headroom.text.units import HOUR
from lab.certificates import Identity
from lab.iam_gate import REGION
from lab.issuer import Issuer, unsigned_token
from lab.product import Server, run
from lab.secured import EVERYTHING, MAIN_JOB, SecuredKafka, User
from lab.traffic import unique
from lab.versions import main_class
from lab.waiting import eventually

SEE_ORDERS = (("topic", "READ", "orders"),)
SEE_BOTH = (*SEE_ORDERS, ("topic", "DESCRIBE", "limited"))
_NOT_ONE_POLL = {"serve", "demo", "losses", "simulate", "replay"}
ONE_SHOT_COMMANDS = {each.name for each in iter_modules(commands.__path__)} - _NOT_ONE_POLL
ARGUMENTS = {"explain": ("orders",), "group": ("team-a",), "plan": ("orders", "--downtime", "1d")}
JAAS = "sasl.jaas.config=org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def without_groups():
    with SecuredKafka() as secured:
        secured.traffic.produce(secured.traffic.create("orders"), [None] * 10)
        yield secured


@pytest.fixture(scope="module")
def secured(without_groups):
    traffic = without_groups.traffic
    traffic.create("limited", {"retention.ms": 24 * HOUR * 1000, "retention.bytes": 1 << 30})
    traffic.produce("limited", [time() - 20 * HOUR] * 5)
    traffic.commit("team-a", "orders", 4)
    traffic.commit("team-b", "orders", 6)
    traffic.commit("laggard", "limited", 0)
    return without_groups


def test_doctor_and_sampling_create_nothing(without_groups):
    """First in the file, while the cluster still lacks `__consumer_offsets`."""
    admin, address = without_groups.traffic.admin, without_groups.address["PLAINTEXT"]
    before = set(admin.list_topics(timeout=30).topics)
    with closing(BrokerCluster([address], 20, load_security(None, {}))) as cluster:
        assert cluster.sample(int(cluster.topology(NameFilter()).rows_of("orders")[0]), 0, 10, 100).records == 10
    assert run("doctor", "-b", address).code == 0
    assert set(admin.list_topics(timeout=30).topics) == before


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


@contextmanager
def connected(address, config):
    """A function that returns the visible topics; and the same client, for reading through confluent-kafka."""
    security = load_security(config, {})
    with closing(BrokerCluster([address], 20, security)) as cluster:
        yield lambda: list(cluster.topology(NameFilter()).topics), security


def assert_follows_rotation(address, config, rotate):
    """Only the identity after the rotation may see both topics."""
    with connected(address, config) as (visible, security):
        assert eventually(visible) == ["orders"]
        rotate()
        eventually(lambda: visible() == ["limited", "orders"])
        assert sample_records([address], security, "orders", 0, 0, 10, 100, 30).records == 10


def two_users(secured):
    return secured.new_user(*SEE_ORDERS), secured.new_user(*SEE_BOTH)


class TestRotation:
    def test_plain_from_a_secrets_folder(self, secured, tmp_path):
        def store(user):
            write(tmp_path / "user", user.name)
            write(tmp_path / "password", user.password)

        before, after = two_users(secured)
        store(before)
        config = secured.client_config(User(f"${{dir:{tmp_path}:user}}", f"${{dir:{tmp_path}:password}}"))
        assert_follows_rotation(secured.address["SASL_SSL"], config, lambda: store(after))

    @pytest.mark.kafka_since("3.5")  # SCRAM in KRaft
    @pytest.mark.parametrize("mechanism", ["SCRAM-SHA-256", "SCRAM-SHA-512"])
    def test_scram_password_changes_under_a_running_client(self, secured, tmp_path, mechanism):
        name, secret, address = unique("team=a,b"), tmp_path / "password", secured.address["SASL_PLAINTEXT"]
        secured.grant(name, *SEE_ORDERS)
        secured.set_scram_password(name, 'fi"rst\\é', mechanism)
        write(secret, 'fi"rst\\é')
        config = write(
            tmp_path / "client.properties",
            f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}",
            f'{JAAS}.scram.ScramLoginModule required \\\n  username="{name}" \\\n  password="${{file:{secret}}}";',
        )
        with connected(address, config) as (visible, security):
            assert eventually(visible) == ["orders"]
            secured.set_scram_password(name, "second", mechanism)
            eventually(lambda: "wrong user name or password" in failure_of(visible))
            write(secret, "second")
            assert visible() == ["orders"]
            assert sample_records([address], security, "orders", 0, 0, 10, 100, 30).records == 10

    def test_mtls_with_an_encrypted_key(self, secured, tmp_path):
        before, after = unique("before"), unique("after")
        secured.grant(f"CN={before}", *SEE_ORDERS)
        secured.grant(f"CN={after}", *SEE_BOTH)
        certificate, key = secured.ca.issue(before).write(tmp_path, "client", "key-secret")
        config = write(
            tmp_path / "client.properties",
            f"security.protocol=ssl\nssl.ca.location={secured.ca_file}",
            f"ssl.certificate.location={certificate}\nssl.key.location={key}\nssl.key.password=key-secret",
        )
        assert_follows_rotation(
            secured.address["MTLS"], config, lambda: secured.ca.issue(after).write(tmp_path, "client", "key-secret")
        )

    def test_mtls_from_a_jks_store_converted_as_advised(self, secured, tmp_path):
        def keytool(*arguments):
            passwords = ["-srcstorepass", "changeit", "-deststorepass", "changeit"]
            subprocess.run([*arguments, *passwords], check=True, capture_output=True)

        def config(store):
            return write(
                tmp_path / "client.properties",
                f"security.protocol=SSL\nssl.truststore.location={tmp_path / 'trust.p12'}",
                f"ssl.truststore.password=trusting\nssl.keystore.location={store}\nssl.keystore.password=changeit",
            )

        before, after = unique("before"), unique("after")
        secured.grant(f"CN={before}", *SEE_ORDERS)
        secured.grant(f"CN={after}", *SEE_BOTH)
        (tmp_path / "trust.p12").write_bytes(secured.ca.truststore("trusting"))
        source, jks, converted = tmp_path / "source.p12", tmp_path / "my keys.jks", tmp_path / "my keys.p12"
        source.write_bytes(secured.ca.issue(before).keystore("changeit"))
        keytool("keytool", "-importkeystore", "-srckeystore", source, "-destkeystore", jks, "-deststoretype", "JKS")
        with pytest.raises(UserError, match="JKS") as refusal:
            load_security(config(jks), {})
        keytool(*shlex.split(str(refusal.value).rpartition(": ")[2]))
        renewed = secured.ca.issue(after).keystore("changeit")
        assert_follows_rotation(secured.address["MTLS"], config(converted), lambda: converted.write_bytes(renewed))

    def test_oidc_outlives_its_tokens_and_its_client_secret(self, secured, tmp_path):
        user, secret, address = secured.new_user(*SEE_ORDERS), tmp_path / "secret", secured.address["SASL_SSL"]
        write(secret, "first")
        with Issuer({user.name: "first"}, lifetime=3) as issuer:
            config = secured.client_config(
                User(None, None),
                sasl_mechanism="OAUTHBEARER",
                sasl_oauthbearer_method="oidc",
                sasl_oauthbearer_token_endpoint_url=issuer.url,
                sasl_oauthbearer_client_id=user.name,
                sasl_oauthbearer_client_secret=f"${{file:{secret}}}",
                sasl_oauthbearer_extensions="logicalCluster=lkc-1",
            )
            with connected(address, config) as (visible, security):
                eventually(lambda: visible() == ["orders"] and len(issuer.issued) >= 3)
                issuer.secrets[user.name] = "second"
                eventually(lambda: "invalid_client" in failure_of(visible))
                issuer.lifetime = 600
                write(secret, "second")
                assert visible() == ["orders"]
                assert sample_records([address], security, "orders", 0, 0, 10, 100, 30).records == 10

    def test_the_key_that_signs_assertions(self, secured, tmp_path):
        def use(user):
            identity = secured.ca.issue(user.name)
            issuer.public_keys[user.name] = identity.certificate.public_key()
            write(tmp_path / "key.pem", identity.key_pem())
            write(tmp_path / "name", user.name)

        before, after = two_users(secured)
        with Issuer({}) as issuer:
            use(before)
            config = secured.client_config(
                User(None, None),
                sasl_mechanism="OAUTHBEARER",
                sasl_oauthbearer_token_endpoint_url=issuer.url,
                sasl_oauthbearer_grant_type="urn:ietf:params:oauth:grant-type:jwt-bearer",
                sasl_oauthbearer_assertion_algorithm="ES256",
                sasl_oauthbearer_assertion_private_key_file=tmp_path / "key.pem",
                sasl_oauthbearer_assertion_claim_sub=f"${{file:{tmp_path / 'name'}}}",
                sasl_oauthbearer_assertion_claim_aud=issuer.url,
            )
            assert_follows_rotation(secured.address["SASL_SSL"], config, lambda: use(after))

    def test_token_file(self, secured, tmp_path):
        before, after = two_users(secured)
        token = write(tmp_path / "token", unsigned_token(before.name, 600))
        config = secured.client_config(
            User(None, None), sasl_mechanism="OAUTHBEARER", sasl_oauthbearer_token_endpoint_url=token.as_uri()
        )
        assert_follows_rotation(
            secured.address["SASL_SSL"], config, lambda: write(token, unsigned_token(after.name, 600))
        )

    def test_iam_signs_again_with_new_keys(self, secured, tmp_path, monkeypatch):
        def use_keys(key_id, secret):
            monkeypatch.setenv("AWS_ACCESS_KEY_ID", key_id)
            monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", secret)

        monkeypatch.setenv("AWS_REGION", REGION)
        use_keys("MADEUPFIRST", "made-up-1")
        secured.iam.keys = {"MADEUPFIRST": "made-up-1"}
        config = write(
            tmp_path / "client.properties",
            "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=AWS_MSK_IAM",
            "sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required;",
            "sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler",
        )
        with connected(secured.address["IAM"], config) as (visible, security):
            assert "orders" in visible()
            secured.iam.keys = {"MADEUPSECOND": "made-up-2"}
            assert "refused the IAM signature" in failure_of(visible)
            use_keys("MADEUPSECOND", "made-up-2")
            assert "orders" in eventually(visible)
            assert sample_records([secured.address["IAM"]], security, "orders", 0, 0, 10, 100, 30).records == 10


def failure_of(attempt):
    try:
        attempt()
    except ClusterError as error:
        return str(error)
    return ""


NO_LOGIN = {"sasl_mechanism": None, "sasl_username": None, "sasl_password": None}
PLAINTEXT = {**NO_LOGIN, "security_protocol": None, "ssl_ca_location": None}
TLS_ONLY = {**NO_LOGIN, "security_protocol": "SSL"}


class TestMistakesAreNamed:
    def explain(self, secured, address, **settings):
        with connected(address, secured.client_config(User("user0", "wrong"), **settings)) as (visible, _):
            return failure_of(visible)

    @pytest.mark.parametrize(
        ("listener", "settings", "cause"),
        [
            ("SASL_SSL", {}, "wrong user name or password for PLAIN"),
            ("SASL_SSL", {"sasl_mechanism": "SCRAM-SHA-512"}, "wrong user name or password for SCRAM-SHA-512"),
            ("SASL_SSL", {"ssl_ca_location": None}, "not signed by any CA that this system trusts"),
            ("SASL_SSL", PLAINTEXT, "expects TLS, not plaintext; set security.protocol=SASL_SSL"),
            ("SASL_SSL", TLS_ONLY, "requires SASL authentication (OAUTHBEARER, PLAIN, SCRAM-SHA-256, SCRAM-SHA-512)"),
            (
                "SASL_PLAINTEXT",
                {},
                "plaintext, not TLS; use the broker's TLS port, or set security.protocol=SASL_PLAIN",
            ),
            ("PLAINTEXT", TLS_ONLY, "plaintext, not TLS"),
            ("SSL", {}, "takes no SASL login"),
            ("MTLS", PLAINTEXT, "expects TLS"),
            ("MTLS", TLS_ONLY, "requires a TLS client certificate"),
            ("IAM", {"security_protocol": "SASL_PLAINTEXT", "ssl_ca_location": None}, "to one of OAUTHBEARER"),
            ("CONTROLLER", PLAINTEXT, "a controller's port"),
        ],
    )
    def test_settings_that_do_not_fit_the_port(self, secured, listener, settings, cause):
        assert cause in self.explain(secured, secured.address[listener], **settings)

    def test_wrong_ca(self, secured, tmp_path):
        other = Identity.authority("other").write(tmp_path, "other")[0]
        message = self.explain(secured, secured.address["SASL_SSL"], ssl_ca_location=other)
        assert "not signed by the CA that was given" in message

    def test_host_names_are_verified_unless_turned_off(self, secured):
        by_name = secured.address["SSL"].replace("127.0.0.1", "localhost")
        assert "certificate is not issued for localhost" in self.explain(secured, by_name, **TLS_ONLY)
        assert self.explain(secured, by_name, **TLS_ONLY, ssl_endpoint_identification_algorithm="") == ""

    def test_client_certificate_from_another_ca(self, secured, tmp_path):
        certificate, key = Identity.authority().issue("stranger").write(tmp_path, "client")
        own = {"ssl_certificate_location": certificate, "ssl_key_location": key}
        assert "refused the TLS client certificate" in self.explain(secured, secured.address["MTLS"], **TLS_ONLY, **own)

    def test_expired_token(self, secured, tmp_path):
        token = write(tmp_path / "token", unsigned_token("user0", -60))
        own = {**NO_LOGIN, "sasl_mechanism": "OAUTHBEARER", "sasl_oauthbearer_token_endpoint_url": token.as_uri()}
        assert "refused the OAUTHBEARER token" in self.explain(secured, secured.address["SASL_SSL"], **own)


def source(secured, user):
    return "-b", secured.address["SASL_SSL"], "--client-config", secured.client_config(user)


def doctor(secured, user, *more):
    result = run("doctor", *source(secured, user), "--format", "json", *more)
    return result.code, {step["step"]: step for step in result.json["steps"]}


def having(steps, outcome):
    return {name for name, step in steps.items() if step["outcome"] == outcome}


class TestDoctor:
    def test_no_rights_are_not_taken_for_an_empty_cluster_and_its_own_advice_mends_them(self, secured):
        user = secured.new_user()
        code, steps = doctor(secured, user)
        assert code == 1
        assert having(steps, "missing") == {"topic-describe", "group-describe"}
        for name in ("topic-describe", "group-describe", "topic-describe-configs"):
            words = shlex.split(steps[name]["fix"])
            assert words[:3] == ["kafka-acls", "--bootstrap-server", secured.address["SASL_SSL"]]
            tool = main_class("kafka-acls", secured.kafka.version)
            secured.kafka.tool(tool, "--bootstrap-server", secured.kafka.bootstrap, *words[5:])
        code, steps = doctor(secured, user)
        assert code == 0
        assert having(steps, "warning") == {"cluster-describe", "cluster-describe-configs", "topic-read"}
        assert "offsets.retention.minutes" in steps["cluster-describe-configs"]["without"]

    def test_full_rights(self, secured):
        code, steps = doctor(secured, secured.new_user(*EVERYTHING))
        assert code == 0
        assert having(steps, "ok") >= steps.keys() - {"clock"}
        assert {"name", "connection", "tls", "login", "api-versions", "broker", "clock", "topic-read"} < steps.keys()

    def test_a_filter_that_matches_nothing_is_not_a_missing_right(self, secured):
        code, steps = doctor(secured, secured.new_user(*MAIN_JOB), "--topics", "none", "--groups", "none")
        assert code == 0
        assert {"topic-describe", "group-describe"} < having(steps, "ok")

    def test_assume_stands_in_for_hidden_settings(self, secured, tmp_path):
        user = secured.new_user(("topic", "DESCRIBE"), ("group", "DESCRIBE"))
        code, steps = doctor(secured, user)
        assert (code, having(steps, "missing")) == (1, {"topic-describe-configs"})
        settings = write(tmp_path / "settings.yaml", "assume:\n  topics:\n    '.*': {retention.ms: 604800000}")
        code, steps = doctor(secured, user, "--config", settings)
        assert (code, steps["topic-describe-configs"]["outcome"]) == (0, "warning")

    def test_a_failed_login_prints_the_steps_so_far(self, secured):
        code, steps = doctor(secured, User("user0", "wrong"))
        assert (code, having(steps, "ok"), having(steps, "failed")) == (2, {"name", "connection", "tls"}, {"login"})


def consumers(status):
    return {consumer["group"]: consumer for consumer in status["consumers"]}


class TestFewRights:
    def test_the_least_rights_do_the_main_job_and_nothing_would_alert(self, secured):
        arguments = (*source(secured, secured.new_user(*MAIN_JOB)), "--exclude-groups", "laggard")
        with Server("serve", *arguments, "--interval", "1s") as server:
            metrics = server.wait_until_ready().wait_for_polls(2).metrics()
            status = server.json("/api/v1/status")
        assert {group: (each["lag_offsets"], each["risk"]) for group, each in consumers(status).items()} == {
            "team-a": (6, "ok"),
            "team-b": (4, "ok"),
        }
        assert metrics.value("up") == 1
        assert [metrics.value("unknown", kind=kind) for kind in ("partition", "group", "config")] == [0, 0, 0]
        assert metrics.value("seconds", consumergroup="team-a", cause="time") > 160 * HOUR
        assert max(sample.value for sample in metrics.select("used_ratio")) < 0.1
        assert not metrics.select("findings", level="error")
        assert not metrics.select("last_loss_timestamp_seconds")

    def test_refused_sizes_leave_the_time_countdown(self, secured):
        status = run("status", *source(secured, secured.new_user(*MAIN_JOB)), "--format", "json").json
        laggard = consumers(status)["laggard"]
        assert laggard["causes"]["time"]["headroom_seconds"] == pytest.approx(4 * HOUR, abs=900)
        assert laggard["causes"]["size"]["headroom_seconds"] is None
        assert [unknown["kind"] for unknown in status["unknown"]] == ["size"]

    def test_one_forbidden_group_is_counted_and_the_rest_reported(self, secured):
        user = secured.new_user(*MAIN_JOB[:2], ("cluster", "DESCRIBE"), ("group", "DESCRIBE", "team-a"))
        status = run("status", *source(secured, user), "--groups", "team-.*", "--format", "json").json
        assert {group: each["lag_offsets"] for group, each in consumers(status).items()} == {"team-a": 6}
        (unknown,) = status["unknown"]
        assert (unknown["kind"], unknown["count"]) == ("group", 1)
        assert "Describe" in unknown["reason"]
        code, steps = doctor(secured, user, "--groups", "team-.*")
        assert code == 1
        assert steps["group-describe"]["fix"].endswith(f"User:{user.name} --operation Describe --group team-b")

    def test_sampling_without_read_is_denied(self, secured):
        security = load_security(secured.client_config(secured.new_user(*MAIN_JOB)), {})
        assert sample_records([secured.address["SASL_SSL"]], security, "orders", 0, 0, 10, 100, 30) is Fault.DENIED


class TestNoSecretIsShown:
    def assert_hidden(self, text, *secrets):
        for secret in secrets:
            for form in (secret, base64.b64encode(secret.encode()).decode().rstrip("="), secret.encode().hex()):
                assert form not in text

    @pytest.mark.parametrize("name", sorted(ONE_SHOT_COMMANDS))
    def test_every_command_names_a_wrong_password_and_shows_none(self, secured, name):
        command = (name, *ARGUMENTS.get(name, ()))
        right = secured.new_user(*EVERYTHING)
        wrong = User(right.name, unique("mistyped"))
        good, bad = (run(*command, *source(secured, user), "--log-level", "debug") for user in (right, wrong))
        assert good.code in (0, 1), good.err
        assert bad.code == 2
        assert "wrong user name or password" in bad.err
        self.assert_hidden(good.out + good.err + bad.out + bad.err, right.password, wrong.password)

    def test_serve_through_a_failed_rotation(self, secured, tmp_path):
        user, mistyped, key_password = secured.new_user(*EVERYTHING), unique("mistyped"), unique("key")
        identity, secret = secured.ca.issue("exporter"), write(tmp_path / "secret", user.password)
        certificate, key = identity.write(tmp_path, "client", key_password)
        with Issuer({user.name: user.password}) as issuer:
            config = secured.client_config(
                User(None, None),
                sasl_mechanism="OAUTHBEARER",
                sasl_oauthbearer_token_endpoint_url=issuer.url,
                sasl_oauthbearer_client_id=user.name,
                sasl_oauthbearer_client_secret=f"${{file:{secret}}}",
                ssl_certificate_location=certificate,
                ssl_key_location=key,
                ssl_key_password="${env:KEY_PASSWORD}",
            )
            arguments = ("-b", secured.address["SASL_SSL"], "--client-config", config, "--log-level", "debug")
            with Server("serve", *arguments, "--interval", "1s", env={"KEY_PASSWORD": key_password}) as server:
                shown = ""
                for password, up in ((user.password, 1), (mistyped, 0), (user.password, 1)):
                    write(secret, password)
                    eventually(lambda up=up: server.metrics().value("up") == up)
                    for path in ("/", "/metrics", "/readyz", "/api/v1/status", "/api/v1/findings", "/api/v1/losses"):
                        shown += server.request(path)[2].decode()
                server.stop()
                assert "invalid_client" in server.log
                shown += "".join(file.read_text("latin-1") for file in server.folder.rglob("*") if file.is_file())
        assert "Traceback" not in shown
        key_line = key.read_text().splitlines()[1]
        self.assert_hidden(shown, user.password, mistyped, key_password, key_line, *issuer.issued)
