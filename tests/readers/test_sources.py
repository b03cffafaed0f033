"""Files and URLs of positions, and Connect's API, as the settings name them."""

import base64
import json
import ssl
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kafka_headroom.config.model import Settings
from kafka_headroom.model.reader import SourceError
from kafka_headroom.readers.access import Endpoint
from lab.certificates import Identity
from lab.product import run

OFFSETS = "/connectors/MirrorSourceConnector/offsets"


def read(**section):
    (reader,) = Settings.model_validate({"readers": [{"name": "r", **section}]}).watch_options(one_shot=True).readers
    return reader.read()


@contextmanager
def serving(documents, tls=None, login=None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            allowed = not login or self.headers["Authorization"] == f"Basic {base64.b64encode(login.encode()).decode()}"
            self.send_response(401 if not allowed else 200 if self.path in documents else 404)
            self.end_headers()
            with suppress(OSError):
                for _ in range(50 if self.path == "/trickle" else 0):
                    self.wfile.write(b" ")
                    time.sleep(0.05)
            self.wfile.write(json.dumps(documents.get(self.path)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def copied(partition, offset):
    return {"partition": {"cluster": "a", "topic": "t", "partition": partition}, "offset": {"offset": offset}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_positions(tmp_path, encoding):
    (path := tmp_path / "p.json").write_text('{\r\n"orders": {"0": 1200, "1": "7"}}\r\n', encoding)
    assert read(positions=str(path)).positions == {"orders": {0: 1200, 1: 7}}


@pytest.mark.parametrize(
    "text", ["", '{"t": {"0": 1', "[]", '{"t": {"0": -1}}', '{"t": {"0": true}}', '{"t": {"x": 1}}']
)
def test_a_malformed_file_gets_an_example(tmp_path, text):
    (path := tmp_path / "p.json").write_text(text)
    with pytest.raises(SourceError, match="should look like"):
        read(positions=str(path))


def test_an_answer_that_trickles_in_is_given_up_so_that_the_source_is_asked_again():
    with serving({"/trickle": {"t": {"2": 5}}}) as host, pytest.raises(SourceError, match="did not answer in time"):
        Endpoint(f"http://{host}/trickle", timeout=0.3).get()


def test_a_url_keeps_its_query():
    with serving({"/p/?token=1": {"t": {"2": 5}}}) as host:
        assert read(positions=f"http://{host}/p/?token=1").positions == {"t": {2: 5}}


def test_connect_with_tls_a_client_certificate_and_a_password(tmp_path):
    authority, context = Identity.authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.issue("connect", ["127.0.0.1"]).write(tmp_path, "connect"))
    context.load_verify_locations(cadata=authority.pem)
    context.verify_mode = ssl.CERT_REQUIRED
    files = map(str, (authority.write(tmp_path, "ca")[0], *authority.issue("us").write(tmp_path, "us")))
    tls = dict(zip(("ca_file", "cert_file", "key_file"), files, strict=True))
    (password := tmp_path / "password").write_text("s3/cret\n")
    with serving({OFFSETS: {"offsets": [copied(0, 41), copied(1, -1)]}}, context, "me:s3/cret") as host:
        assert read(connect=f"https://me:s3%2Fcret@{host}/", **tls).positions == {"t": {0: 42}}
        assert read(connect=f"https://me@{host}", password_file=str(password), **tls).positions == {"t": {0: 42}}
        for section, problem in (({}, "name its CA"), (tls, "check the user and the password")):
            with pytest.raises(SourceError, match=problem) as caught:
                read(connect=f"https://me:wrong@{host}", **section)
            assert "wrong" not in str(caught.value)


@pytest.mark.parametrize(
    ("documents", "problem"),
    [({}, "has no connector"), ({OFFSETS: {"offsets": [{"partition": {"file": "a"}, "offset": {}}]}}, "did not give")],
)
def test_another_connector_is_named(documents, problem):
    with serving(documents) as host, pytest.raises(SourceError, match=problem):
        read(connect=f"http://{host}")


@pytest.mark.parametrize(
    ("readers", "problem"),
    [
        ("[{name: a}]", "exactly one of"),
        ("[{name: a, topics: t, positions: p}]", "exactly one of"),
        ("[{name: a, topics: t}, {name: a, topics: u}]", "two readers"),
        ("[{name: a, spark_checkpoint: 's3://bucket/etl'}]", "mount the storage"),
        ("[{name: a, connect: 'http://me:hunter/2@connect:8083'}]", "%-encoded"),
        ("[{name: a, positions: p, ca_file: c}]", "goes with a URL"),
        ("[{name: a, conect: c}]", "did you mean connect"),
    ],
)
def test_a_bad_reader_is_refused_with_the_fix(tmp_path, readers, problem):
    (settings := tmp_path / "settings.yaml").write_text(f"readers: {readers}")
    result = run("status", "--scenario", "shop", "--config", settings)
    assert (result.code, problem in result.err, "hunter" in result.err) == (2, True, False), result.err
