"""Kerberos, with MIT's KDC and a real broker."""

import base64
import os
import shutil
import threading
import time
from contextlib import closing, suppress

import pytest

from kafka_headroom.errors import ClusterError, UserError
from kafka_headroom.kafka.auth import load_security
from kafka_headroom.kafka.cluster import BrokerCluster
from kafka_headroom.kafka.probe.address import explain_failure
from kafka_headroom.model.names import NameFilter
from lab.kdc import REALM, Kdc
from lab.product import Server, run
from lab.secured import EVERYTHING, SESSION_SECONDS, SecuredKafka
from lab.traffic import unique
from lab.waiting import eventually
from tests.kafka.records.test_reader import CODECS, T0, firsts, rows_of, write_batch

MODULE = "com.sun.security.auth.module.Krb5LoginModule required"
KCAT = "sasl.mechanisms=GSSAPI\nsasl.kerberos.principal={name}\nsasl.kerberos.keytab={keytab}\n"


@pytest.fixture(scope="module")
def kdc():
    with Kdc() as kdc:
        yield kdc


@pytest.fixture(scope="module")
def secured(kdc):
    with SecuredKafka(kdc) as secured:
        secured.traffic.produce(secured.traffic.create("orders"), [None] * 10)
        secured.traffic.commit("billing", "orders", 4)
        yield secured


@pytest.fixture(autouse=True)
def _only_this_realm(kdc, tmp_path, monkeypatch):
    monkeypatch.setenv("KRB5_CONFIG", str(kdc.config))
    monkeypatch.setenv("KRB5CCNAME", str(tmp_path / "default-cache"))
    monkeypatch.setenv("KRB5_CLIENT_KTNAME", str(tmp_path / "no-keytab"))


@pytest.fixture
def user(secured):
    def add(life="1h"):
        name = unique("headroom")
        secured.grant(name, *EVERYTHING)
        return name, secured.kdc.add(name, life)

    return add


@pytest.fixture
def config(secured, tmp_path):
    def write(text):
        path = tmp_path / "client.properties"
        path.write_text(f"security.protocol=SASL_SSL\nssl.ca.location={secured.ca_file}\n{text}")
        return path

    return write


def connect(secured, path, timeout=20):
    return closing(BrokerCluster([secured.address["SASL_SSL"]], timeout, load_security(path, {})))


def sees_orders(cluster):
    return "orders" in cluster.topology(NameFilter()).topics


@pytest.mark.parametrize(
    "text",
    [
        KCAT + "sasl.kerberos.kinit.cmd=touch {folder}/ran\nsasl.kerberos.min.time.before.relogin=60000",
        "sasl.kerberos.keytab={keytab}",
        "sasl.kerberos.service.name=kafka\nsasl.jaas.config=" + MODULE + " \\\n useKeyTab=true storeKey=true \\\n"
        ' keyTab="file:{keytab}" principal="{name}@LAB.TEST";',
        "sasl.kerberos.service.name=kafka\nsasl.jaas.config=${{file:{folder}/jaas.conf}}",
    ],
    ids=["kcat", "the keytab's own principal", "java", "a jaas file"],
)
def test_a_keytab(secured, user, config, tmp_path, text):
    name, keytab = user()
    (tmp_path / "jaas.conf").write_text(
        f"Client {{ {MODULE} useTicketCache=true; }};\n// KafkaClient {{ old }};\n"
        f'KafkaClient {{\n  {MODULE}\n  useKeyTab=true /* since May */\n  keyTab="{keytab}"\n'
        f'  principal="{name}";\n}};\n'
    )
    with connect(secured, config(text.format(name=name, keytab=keytab, folder=tmp_path))) as cluster:
        assert sees_orders(cluster)
    assert secured.kdc.logins(name) == 1
    assert {path.name for path in tmp_path.iterdir()} == {"jaas.conf", "client.properties"}


@pytest.mark.parametrize(
    ("text", "cache"),
    [
        ("sasl.mechanism=GSSAPI", "default-cache"),
        ("sasl.kerberos.service.name=kafka\nsasl.kerberos.principal=kafkaclient", "default-cache"),
        (f'sasl.jaas.config={MODULE} useTicketCache=true ticketCache="{{cache}}" serviceName="kafka";', "other"),
    ],
)
def test_a_ticket_cache_is_read_at_each_login(secured, user, config, tmp_path, text, cache):
    with connect(secured, config(text.format(cache=tmp_path / cache))) as cluster:
        with pytest.raises(ClusterError, match=r"No (Kerberos )?credentials.*run kinit"):
            sees_orders(cluster)
        secured.kdc.kinit(*user(), tmp_path / cache)
        assert sees_orders(cluster)


@pytest.mark.parametrize("from_keytab", [True, False], ids=["keytab", "cache"])
def test_every_poll_succeeds_while_tickets_are_renewed(secured, user, config, from_keytab):
    name, keytab = user(life="6s")
    if not from_keytab:
        secured.kdc.kinit(name, keytab, os.environ["KRB5CCNAME"], "-r", "1h")
    text = KCAT.format(name=name, keytab=keytab) if from_keytab else "sasl.mechanism=GSSAPI"
    with connect(secured, config(text)) as cluster:
        until = time.monotonic() + 6 + SESSION_SECONDS
        while time.monotonic() < until:
            assert sees_orders(cluster)
            time.sleep(0.1)
    assert 2 <= secured.kdc.logins(name) <= 4


@pytest.mark.parametrize("replaced", [True, False], ids=["replaced", "left alone"])
def test_a_ticket_that_cannot_be_renewed_is_logged_unless_something_else_replaced_it(
    secured, user, config, caplog, replaced
):
    name, keytab = user()
    secured.kdc.kinit(name, keytab, os.environ["KRB5CCNAME"], "-l", "6s", "-r", "1s")
    with connect(secured, config("sasl.mechanism=GSSAPI")) as cluster:
        assert sees_orders(cluster)
        if replaced:
            secured.kdc.kinit(name, keytab, os.environ["KRB5CCNAME"], "-r", "1s")
        time.sleep(4)
        with suppress(ClusterError):  # the short ticket may be over already
            sees_orders(cluster)
        eventually(lambda: not calls_to_the_kdc())
    assert ("cannot renew the Kerberos ticket" in caplog.text) != replaced


def test_a_new_keytab_is_picked_up(secured, user, config):
    name, keytab = user()
    current = secured.kdc.new_key(name)
    with connect(secured, config(KCAT.format(name=name, keytab=keytab))) as cluster:
        with pytest.raises(ClusterError, match="export the keytab again"):
            sees_orders(cluster)
        shutil.copy(current, keytab)
        assert sees_orders(cluster)


def test_a_frozen_kdc_costs_nothing_while_the_ticket_lasts_and_then_is_named(secured, user, config):
    def failure():
        try:
            return "" if sees_orders(cluster) else "no topics"
        except ClusterError as error:
            return str(error)

    name, keytab = user(life="8s")
    with connect(secured, config(KCAT.format(name=name, keytab=keytab)), timeout=2) as cluster:
        eventually(lambda: not failure())
        with secured.kdc.frozen():
            eventually(lambda: failure() or calls_to_the_kdc())
            assert not failure()
            assert "the Kerberos KDC did not answer in time" in eventually(failure)
            assert calls_to_the_kdc() <= 2
        eventually(lambda: not failure())


def calls_to_the_kdc():
    return sum(thread.name == "kerberos" for thread in threading.enumerate())


def test_records_are_read_in_every_codec(secured, user, config):
    name, keytab = user()
    for codec in CODECS:
        topic = secured.traffic.create(f"codec-{codec}")
        write_batch(secured.traffic, topic, [(T0 + at, "key", "x" * 500) for at in range(3)], codec)
    with connect(secured, config(KCAT.format(name=name, keytab=keytab))) as cluster:
        rows = rows_of(cluster, "codec-.*")
        assert firsts(cluster, rows, 1) == [(1, T0 + 1)] * 5
        assert [cluster.sample(row, 0, 3, 10).records for row in rows] == [3] * 5


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("sasl.kerberos.principal=stranger", "the keytab has no key for stranger", "klist -k"),
        ("sasl.kerberos.service.name=other", "Server other/127.0.0.1@LAB.TEST not found", "sasl.kerberos.service.name"),
        ("sasl.kerberos.service.name=stale", "the broker refused the Kerberos ticket", "the broker's keytab"),
    ],
)
def test_mistakes_are_named(secured, user, config, text, cause, fix):
    name, keytab = user()
    if text.endswith("stale"):
        secured.kdc.add("stale/127.0.0.1")
    profile = load_security(config(KCAT.format(name=name, keytab=keytab) + text), {}).profile
    message = explain_failure([secured.address["SASL_SSL"]], profile, 5)
    assert cause in message
    assert fix in message.partition("; ")[2]


def test_a_wrong_krb5_conf_is_named(secured, user, config, tmp_path, monkeypatch, closed_port):
    name, keytab = user()
    no_dns = "[libdefaults]\ndns_lookup_kdc = false\ndns_canonicalize_hostname = false\n"
    for number, (principal, text, problem) in enumerate(
        [
            (name, Kdc.client_config(closed_port), "Cannot contact any KDC.*; check that it is up"),
            (f"{name}@{REALM}", no_dns, "Cannot find KDC.*; add the realm"),
            (name, no_dns, "default realm; write the principal as NAME@REALM"),
        ]
    ):
        (path := tmp_path / f"krb5-{number}.conf").write_text(text)
        monkeypatch.setenv("KRB5_CONFIG", str(path))
        properties = config(KCAT.format(name=principal, keytab=keytab))
        with connect(secured, properties) as cluster, pytest.raises(ClusterError, match=problem):
            sees_orders(cluster)


def test_a_keytab_left_in_base64_is_named(user, config):
    name, keytab = user()
    keytab.write_bytes(base64.b64encode(keytab.read_bytes()))
    with pytest.raises(UserError, match=r":5: sasl.kerberos.keytab: .* is not a keytab"):
        load_security(config(KCAT.format(name=name, keytab=keytab)), {})


def test_doctor_names_the_user_or_a_frozen_kdc(secured, config):
    name = unique("headroom")
    secured.grant(name, *EVERYTHING)
    path = config(f"sasl.kerberos.keytab={secured.kdc.add(f'{name}/host.example')}")
    arguments = ("doctor", "-b", secured.address["SASL_SSL"], "--client-config", path, "--format", "json")
    result = run(*arguments)
    assert (result.code, result.json["principal"]) == (0, f"User:{name}")
    with secured.kdc.frozen():
        result = run(*arguments, "--timeout", "2s")
    step = result.json["steps"][-1]
    assert (result.code, step["step"], step["outcome"]) == (2, "login", "failed")
    assert "KDC did not answer" in step["message"]


def test_serve_answers_and_stops_behind_a_frozen_kdc(secured, user, config):
    name, keytab = user()
    arguments = ("-b", secured.address["SASL_SSL"], "--client-config", config(KCAT.format(name=name, keytab=keytab)))
    with secured.kdc.frozen(), Server("serve", *arguments, "--interval", "1s", "--timeout", "1s") as server:
        eventually(lambda: "KDC did not answer" in server.log)
        assert server.metrics().value("up") == 0
        assert server.request("/healthz")[0] == 200
        assert server.stop() == 0
