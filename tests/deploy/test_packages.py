"""Each way of installing, run from outside the checkout."""

import configparser
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import yaml

from kafka_headroom import __version__
from lab.daemon import Daemon
from lab.home import ROOT
from lab.kdc import REALM, Kdc
from lab.product import Metrics
from lab.secured import EVERYTHING, SecuredKafka
from lab.traffic import unique
from lab.waiting import eventually
from tests.deploy.chart import CHART, one, render
from tests.deploy.image import Image


class Installed(Daemon):
    """The product, with no environment but the given one. It listens on loopback, whatever it was told."""

    ready_path = "/readyz"

    def __init__(self, command, environment, **options):
        super().__init__("installed", command[0])
        self.arguments = [re.sub(r"^--listen=.*", f"--listen={self.address}", word) for word in command[1:]]
        self.options = {"env": environment | {"KAFKA_HEADROOM_LISTEN": self.address}, "cwd": "/", **options}


@pytest.fixture(scope="module")
def image():
    with tempfile.TemporaryDirectory(prefix="image-") as folder:
        Path(folder).chmod(0o755)
        yield Image(Path(folder))


def assert_works(command, environment, **options):
    def output(*arguments):
        return subprocess.check_output([*command, *arguments], env=environment, cwd="/", text=True, **options)

    assert __version__ in output("--version")
    assert json.loads(output("status", "--scenario", "shop", "--format", "json"))["consumers"]
    with Installed([*command, "demo"], environment, **options) as demo:
        assert Metrics(demo.get("/metrics")).select("seconds")
        assert "kafka-headroom" in demo.get("/")


def test_the_wheel_works_as_the_dockerfile_installs_it(image):
    user, group = image.config["USER"].split(":")
    assert int(user) > 0
    assert_works(image.config["ENTRYPOINT"], image.environment, **image.user(user, group))


def test_the_wheel_holds_every_data_file(image):
    def files(package):
        return {path.relative_to(package) for path in package.rglob("*.*") if "__pycache__" not in path.parts}

    (installed,) = image.root.glob("opt/*/lib/*/site-packages/kafka_headroom")
    assert files(installed) == files(ROOT / "exporter/kafka_headroom")


def test_pip_installs_it_from_git(tmp_path):
    source, python = tmp_path / "source", tmp_path / "venv/bin/python"
    shutil.copytree(ROOT / "exporter", source / "exporter")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "test"]):
        subprocess.run([*git, *step], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
    subprocess.run([*pip, "-c", ROOT / "constraints.txt", f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)
    assert_works([python.with_name("kafka-headroom")], {"XDG_STATE_HOME": str(tmp_path / "state")})


def mount_volumes(image, objects, secrets):
    pod = one(objects, "StatefulSet")["spec"]["template"]["spec"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    for mount in pod["containers"][0]["volumeMounts"]:
        folder, volume = Path(image.moved(mount["mountPath"])), volumes.get(mount["name"], {})
        files = {}
        if "configMap" in volume:
            files = one(objects, "ConfigMap")["data"]
        elif "secret" in volume:
            files = secrets[volume["secret"]["secretName"]]
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return pod


def test_the_charts_container_serves_a_real_cluster_as_its_user(image, kafka, traffic):
    topic, group = traffic.create(unique("orders")), unique("billing")
    traffic.produce(topic, [None] * 3)
    traffic.commit(group, topic, 1)
    values = {
        "kafka": {"bootstrap": kafka.bootstrap, "existingSecret": "client", "properties": {"client.id": "chart"}},
        "settings": {"interval": "1s", "topics": topic, "owners": {"payments": {"groups": "billing-.*"}}},
    }
    pod = mount_volumes(image, render(values), {"client": {"client.properties": "security.protocol=PLAINTEXT\n"}})
    (container,) = pod["containers"]
    environment = image.environment | {entry["name"]: image.moved(entry["value"]) for entry in container["env"]}
    user = image.user(pod["securityContext"]["runAsUser"], pod["securityContext"]["runAsGroup"])

    with Installed([*container["command"], *map(image.moved, container["args"])], environment, **user) as server:
        assert psutil.Process(server.process.pid).uids().effective != 0
        pair = {"consumergroup": group, "owner": "payments"}
        eventually(lambda: Metrics(server.get("/metrics")).value("lag_offsets", **pair) == 2)
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert server.get(container[probe]["httpGet"]["path"])
        assert any((image.root / "var/lib/kafka-headroom").iterdir())
        # What the chart's notes tell the user to run.
        subprocess.run(["kafka-headroom", "doctor"], env=environment, cwd="/", check=True, **user)


def test_the_charts_kerberos_example_logs_in_from_the_image(image):
    values = yaml.safe_load((CHART / "examples/kerberos.yaml").read_text()) | {"dashboards": {"enabled": False}}
    with Kdc() as kdc, SecuredKafka(kdc) as secured:
        secured.grant("headroom", *EVERYTHING)
        values["kafka"] |= {"bootstrap": secured.address["SASL_SSL"], "krb5Conf": kdc.config.read_text()}
        properties = values["kafka"]["properties"]
        properties |= {key: image.moved(value).replace("EXAMPLE.COM", REALM) for key, value in properties.items()}
        secret = {"headroom.keytab": kdc.add("headroom").read_bytes(), "ca.crt": secured.ca.pem}
        pod = mount_volumes(image, render(values), {values["kafka"]["existingSecret"]: secret})
        environment = {entry["name"]: image.moved(entry["value"]) for entry in pod["containers"][0]["env"]}
        user = image.user(pod["securityContext"]["runAsUser"], pod["securityContext"]["runAsGroup"])
        shown = subprocess.check_output(
            ["kafka-headroom", "doctor"], env=image.environment | environment, cwd="/", **user
        )
    assert b"logged in with GSSAPI" in shown


def test_the_systemd_units_command_serves(image, kafka, tmp_path):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(ROOT / "deploy/kafka-headroom.service")
    credential = unit["Service"]["LoadCredential"].partition(":")[0]
    (tmp_path / credential).write_text(f"bootstrap: {kafka.bootstrap}\ntopics: none\n")
    command = image.moved(unit["Service"]["ExecStart"])
    command = command.replace("${CREDENTIALS_DIRECTORY}", str(tmp_path)).replace("${STATE_DIRECTORY}", str(tmp_path))
    with Installed(shlex.split(command), {"PATH": os.defpath}) as server:
        eventually(lambda: Metrics(server.get("/metrics")).value("up") == 1)


def test_the_compose_file_agrees_with_the_files_that_it_mounts():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    mounts = dict(volume.split(":")[:2] for service in services.values() for volume in service.get("volumes", ()))
    assert all((ROOT / source).exists() for source in mounts if source.startswith("."))
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service["ports"])

    def read(name):
        return yaml.safe_load((ROOT / "deploy/compose" / name).read_text())

    (job,) = read("prometheus.yml")["scrape_configs"]
    scraped = {target for entry in job["static_configs"] for target in entry["targets"]}
    assert scraped == {f"{name}:9797" for name, service in services.items() if "build" in service}
    assert read("grafana-dashboards.yml")["providers"][0]["options"]["path"] == mounts["./dashboards"]
