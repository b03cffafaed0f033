import logging
import os
import re
import ssl
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat
from hypothesis import given
from hypothesis import strategies as st

from kafka_headroom.errors import UserError
from kafka_headroom.kafka.auth import Security, load_security
from lab.home import ROOT

SECRET = "hunter2secret"
SASL = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n"
MODULE = "org.apache.kafka.common.security.plain.PlainLoginModule required"
JAAS = f"{SASL}sasl.jaas.config={MODULE}"
OAUTH = "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\n"
ISSUER = f"{OAUTH}sasl.oauthbearer.token.endpoint.url=https://127.0.0.1/\n"
KERBEROS = "security.protocol=SASL_SSL\nsasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **inline):
        path = tmp_path / "client.properties"
        path.write_bytes(text.encode(encoding))
        return load_security(path, inline)

    return load


def credentials(security):
    first, second = security.kafka_python(), security.librdkafka()
    assert first["sasl_plain_password"] == second["sasl.password"]
    return second["sasl.username"], second["sasl.password"]


@pytest.mark.parametrize(
    ("text", "password"),
    [
        (SASL + "sasl.username=me\nsasl.password=a=b:c #d", "a=b:c #d"),
        (SASL + "sasl.username=me\nsasl.password=back\\nslash", "back\\nslash"),
        ("security.protocol : sasl_ssl\n! note\nsasl.mechanisms plain\n sasl.username = me \nsasl.password=p\t", "p"),
        (JAAS + ' username="me" password="p;q";', "p;q"),
        (JAAS + " username='me' password='it\"s';", 'it"s'),
        (JAAS + " username=me password=bare", "bare"),
        (JAAS + ' \\\n   username="me" \\ \n   password="p";\n', "p"),
        (JAAS + ' username\\="me" password\\="caf\\u00e9\\\\"s";', 'café"s'),
        (JAAS + ' username="me" password="$ConnectionString${x}";', "$ConnectionString${x}"),
    ],
)
def test_spellings_of_a_login(load, text, password):
    assert credentials(load(text)) == ("me", password)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings(load, encoding, newline):
    text = (JAAS + ' \\\n username="me" password="né";\n').replace("\n", newline)
    assert credentials(load(text, encoding)) == ("me", "né")


def test_placeholders(load, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", 'with "quotes" and ${env:HOME}')
    monkeypatch.setenv("WHOLE", f'{MODULE} username="me" password="whole";')
    (tmp_path / "password").write_text("in a file\n")
    (tmp_path / "all.properties").write_text("other=x\nkafka=in a table\n")
    provider = "config.providers.vault.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider\n"
    for placeholder, expected in {
        '"${env:PASSWORD}"': os.environ["PASSWORD"],
        "${env:PASSWORD}": os.environ["PASSWORD"],
        f'"${{file:{tmp_path}/password}}"': "in a file",
        f'"${{file:{tmp_path}/all.properties:kafka}}"': "in a table",
        f'"${{dir:{tmp_path}:password}}!"': "in a file!",
        f'"${{vault:{tmp_path}:password}}"': "in a file",
    }.items():
        assert credentials(load(f"{provider}{JAAS} username=me password={placeholder};")) == ("me", expected)
    assert credentials(load(SASL + "sasl.jaas.config=${env:WHOLE}")) == ("me", "whole")


def test_the_file_beats_the_settings(load):
    assert credentials(load(SASL + "sasl.password=file", **{"sasl.username": "me", "sasl.password": "x"})) == (
        "me",
        "file",
    )


def test_consumer_and_producer_settings_are_ignored(load):
    others = (
        "bootstrap.servers=elsewhere:1\ngroup.id=billing\nenable.auto.commit=true\nacks=all\nsession.timeout.ms=45000\n"
        "schema.registry.ssl.truststore.location=/none\nbasic.auth.user.info=${env:UNSET}\nproducer.sasl.mechanism=X\n"
        "sasl.kerberos.service.name=kafka\nssl.provider=\nssl.endpoint.identification.algorithm=https\n"
    )
    assert load(others).librdkafka() == Security.plaintext().librdkafka()
    assert load(others + "client.id=quota").kafka_python() == {"security_protocol": "PLAINTEXT", "client_id": "quota"}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (f"sasl.username=me\nsasl.password={SECRET}", ":1: sasl.username: has no effect with PLAINTEXT"),
        ("ssl.ca.location=/ca.pem", "set security.protocol to SSL"),
        (f"{SASL}sasl.pasword={SECRET}", ":3: sasl.pasword is not a known setting; did you mean sasl.password?"),
        ("secuirty.protocol=SSL", "did you mean security.protocol?"),
        ("KAFKA_SECURITY_PROTOCOL=SSL", "did you mean security.protocol?"),
        ("security.protocol=SSL\nssl.engine.factory.class=x", ":2: ssl.engine.factory.class is not supported"),
        ("security.protocol=TLS", "must be one of PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL"),
        ("security.protocol=SASL_SSL", "sasl.mechanism: is needed"),
        (f"{KERBEROS};", "install kafka-headroom[kerberos]"),
        (f"{KERBEROS} useKeyTab=true;", "useKeyTab needs the file"),
        (f'{KERBEROS} useKeyTab=true keyTab="/absent";', ":2: keyTab in sasl.jaas.config: cannot read /absent"),
        (f'{KERBEROS} keytab="/absent";', "the option keytab is not supported; this login takes keyTab"),
        (f"{KERBEROS} serviceName=a;\nsasl.kerberos.service.name=b", "differs from the serviceName"),
        (f"{KERBEROS};\nsasl.password={SECRET}", "is not used by GSSAPI"),
        (f"{KERBEROS};\nsasl.mechanism=PLAIN", "PLAIN takes PlainLoginModule, not Krb5LoginModule"),
        (f"{KERBEROS}\nuseKeyTab=true;", "useKeyTab stands on a line of its own"),
        (f"{ISSUER}sasl.oauthbearer.metadata.authentication.type=azure_imds", "metadata service is not supported"),
        (f"{ISSUER}sasl.oauthbearer.grant.type=urn:ietf:params:oauth:grant-type:jwt-bearer", "needs an assertion"),
        (f"{ISSUER}sasl.oauthbearer.assertion.claim.sub=me", "has no effect without a key"),
        (f"{ISSUER}sasl.oauthbearer.assertion.private.key.pem={SECRET}", "holds no private key"),
        (f"{ISSUER}sasl.oauthbearer.assertion.file=/dev/null", "assertion.file: is empty"),
        (f"{ISSUER}sasl.jaas.config=OAuthBearerLoginModule required oauth.password.grant.password={SECRET}", "both"),
        (SASL + "sasl.username=me", "sasl.password: is missing"),
        (f"{SASL}sasl.password=\n{SECRET}", ":4: expected key=value"),
        (f'{JAAS}\nusername="me"\npassword="{SECRET}";', ":4: username stands on a line of its own"),
        (f'{JAAS} username="me" password="{SECRET};', ":3: sasl.jaas.config: expected one entry"),
        (f'{JAAS} username="me" password="{SECRET}" tokenauth="true";', "the option tokenauth is not supported"),
        (f'{JAAS} username="me" password="{SECRET}";\nsasl.password=other', "differs from the password in"),
        (SASL + "sasl.login.callback.handler.class=com.example.Handler", "names Java code"),
        (
            SASL + "sasl.username=me\nsasl.password=${env:NOT_SET}",
            ":4: sasl.password: the environment variable NOT_SET",
        ),
        (SASL + "sasl.username=me\nsasl.password=${PASSWORD}", "write ${env:PASSWORD}"),
        (SASL + f"sasl.username=me\nsasl.password=${{vault:{SECRET}}}", "use env, file or dir"),
        (SASL + "sasl.username=me\nsasl.password=${file:/absent}", "cannot read /absent: No such file"),
        (f"{OAUTH}sasl.password={SECRET}", "is not used by OAUTHBEARER"),
        (OAUTH, "needs the issuer's token URL"),
        (f"{OAUTH}sasl.oauthbearer.token.endpoint.url=https://me:{SECRET}@127.0.0.1/", "needs the issuer's token URL"),
        (f"{OAUTH}sasl.oauthbearer.token.endpoint.url=https://127.0.0.1:99999/", "needs the issuer's token URL"),
        (OAUTH + "sasl.oauthbearer.token.endpoint.url=https://127.0.0.1/", "client.id: is needed"),
        ("security.protocol=SASL_SSL\nsasl.mechanism=AWS_MSK_IAM", "set AWS_REGION"),
        ("security.protocol=SSL\nssl.ca.location=/absent.pem", "cannot read /absent.pem"),
        (f"security.protocol=SSL\nssl.ca.pem={SECRET}", "holds no certificate"),
        ("security.protocol=SSL\nssl.ca.pem=-----BEGIN CERTIFICATE-----AAAA-----END CERTIFICATE-----", "damaged"),
        (f"security.protocol=SSL\nssl.keystore.location=-----BEGIN PRIVATE KEY-----{SECRET}", "must name a file"),
        ("security.protocol=SSL\nssl.enabled.protocols=TLSv1.1", "must allow TLSv1.2 or TLSv1.3"),
        ("security.protocol=SSL\nssl.cipher.suites=NO_SUCH_SUITE", "ssl.cipher.suites"),
        (f"-----BEGIN PRIVATE KEY-----\n{SECRET}=\n", "not a properties file"),
    ],
)
def test_mistakes_are_named_without_their_values(load, text, problem, monkeypatch):
    monkeypatch.setitem(sys.modules, "gssapi", None)
    with pytest.raises(UserError) as raised:
        load(text)
    assert problem in str(raised.value)
    assert SECRET not in str(raised.value)


@given(
    st.lists(st.sampled_from([SASL, JAAS, OAUTH, "ssl.ca.pem=", "sasl.password=", "${file:", "\\", "\n"]) | st.text())
)
def test_any_text_loads_or_is_refused(tmp_path_factory, parts):
    path = tmp_path_factory.getbasetemp() / "any.properties"
    path.write_text("".join(parts))
    try:
        protocol = load_security(path, {}).kafka_python()["security_protocol"]
    except UserError as error:
        protocol = str(error).partition(":")[0]
    assert protocol in ("PLAINTEXT", "SASL_SSL", str(path))


def test_the_examples_in_the_docs_load(load, ca, tmp_path, monkeypatch):
    for name in ("KEY_PASSWORD", "KAFKA_PASSWORD", "CLIENT_SECRET", "AWS_REGION"):
        monkeypatch.setenv(name, "made-up")
    monkeypatch.setattr("importlib.util.find_spec", lambda _: True)  # the extras need not be installed
    (tmp_path / "headroom.keytab").write_bytes(b"\x05\x02")
    ca.write(tmp_path, "ca")
    ca.issue("me").write(tmp_path, "user", "made-up")
    (tmp_path / "user").mkdir()
    (tmp_path / "user" / "password").write_text("made-up")
    examples = re.findall("```properties\n(.*?)```", (ROOT / "docs" / "logins.md").read_text(), re.DOTALL)
    loaded = [load(text.replace("/etc/kafka", str(tmp_path))).librdkafka() for text in examples]
    assert {each.get("sasl.mechanism") for each in loaded} == {None, "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI"}


class TestCertificates:
    def test_every_form_gives_the_same_trust(self, load, ca, tmp_path):
        (tmp_path / "folder").mkdir()
        (tmp_path / "folder" / "ca.pem").write_text("Bag Attributes\r\n" + ca.pem.replace("\n", "\r\n"))
        (tmp_path / "ca.der").write_bytes(ca.certificate.public_bytes(Encoding.DER))
        (tmp_path / "named.jks").write_bytes(ca.truststore("changeit"))  # as keytool writes since Java 9
        for setting in (
            "ssl.ca.location=folder/ca.pem",
            "ssl.ca.location=folder",
            "ssl.ca.location=ca.der",
            "ssl.truststore.location=named.jks\nssl.truststore.type=JKS\nssl.truststore.password=changeit",
            "ssl.ca.pem=" + ca.pem.replace("\n", "\\n"),
            "ssl.truststore.certificates=" + ca.pem.replace("\n", " \\\n  "),
        ):
            security = load(f"security.protocol=SSL\n{setting}")
            assert security.librdkafka()["ssl.ca.pem"] == ca.pem
            context = security.kafka_python()["ssl_context"]
            assert (len(context.get_ca_certs()), context.check_hostname) == (1, True)

    @pytest.mark.parametrize("form", [PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL])
    def test_an_inline_encrypted_key(self, load, ca, form):
        own = ca.issue("me")
        key, chain = (pem.replace("\n", "\\\n") for pem in (own.key_pem(SECRET, form), own.pem))
        text = f"security.protocol=SSL\nssl.keystore.key={key}\nssl.keystore.certificate.chain={chain}\n"
        assert load(f"{text}ssl.key.password={SECRET}").librdkafka()["ssl.certificate.pem"] == own.pem
        with pytest.raises(UserError, match=r"ssl.key.password is wrong"):
            load(text + "ssl.key.password=other")
        with pytest.raises(UserError, match=r"ssl.key.password is not set"):
            load(text)

    def test_a_wrong_store_password(self, load, ca, tmp_path):
        (tmp_path / "own.p12").write_bytes(ca.issue("me").keystore(SECRET))
        with pytest.raises(UserError, match=r"ssl.keystore.password is wrong"):
            load("security.protocol=SSL\nssl.keystore.location=own.p12\nssl.keystore.password=other")

    def test_versions(self, load):
        context = load("security.protocol=SSL\nssl.protocol=TLSv1.2").kafka_python()["ssl_context"]
        assert context.minimum_version == context.maximum_version == ssl.TLSVersion.TLSv1_2


class TestReload:
    def test_a_half_written_rotation_keeps_the_last_good_pair(self, load, ca, tmp_path, caplog):
        old, new = ca.issue("old"), ca.issue("new")
        certificate, key = old.write(tmp_path, "client")
        security = load(f"security.protocol=SSL\nssl.certificate.location={certificate}\nssl.key.location={key.name}")
        assert not security.reload()
        certificate.write_text(new.pem)
        with caplog.at_level(logging.WARNING, "kafka_headroom"):
            assert not security.reload()
        assert "does not belong to this certificate" in caplog.records[-1].error
        key.unlink()
        assert not security.reload()
        assert security.librdkafka()["ssl.certificate.pem"] == old.pem
        key.write_text(new.key_pem())
        assert security.reload()
        assert security.librdkafka()["ssl.certificate.pem"] == new.pem
        assert not security.reload()

    def test_an_emptied_file_does_not_turn_security_off(self, load, tmp_path):
        security = load(SASL + "sasl.username=me\nsasl.password=old")
        (tmp_path / "client.properties").write_text("")
        assert not security.reload()
        (tmp_path / "client.properties").write_text(SASL + "sasl.username=me\nsasl.password=new")
        assert security.reload()
        assert credentials(security) == ("me", "new")


def test_a_pipe_is_read_once_and_a_password_login_loads_no_heavy_library():
    script = (
        "import sys, pathlib; from kafka_headroom.kafka.auth import load_security\n"
        "security = load_security(pathlib.Path('/dev/stdin'), {})\n"
        "print(security.reload(), security.kafka_python()['sasl_plain_password'], 'Plain' in repr(security.profile))\n"
        "print(sorted({'confluent_kafka', 'cryptography', 'botocore', 'numpy'} & set(sys.modules)))"
    )
    text = SASL + "sasl.username=me\nsasl.password=Plain"
    done = subprocess.run([sys.executable, "-c", script], input=text, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["False Plain False", "[]"]
