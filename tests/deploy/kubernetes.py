"""A real Kubernetes API server on loopback. It validates and admits objects; with no kubelet, it runs none."""

import json
import secrets
import ssl
import urllib.error
import urllib.request

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from lab.daemon import Daemon
from lab.kafka import free_port


class Etcd(Daemon):
    ready_path = "/health"

    def __init__(self):
        super().__init__("etcd")
        peer = f"http://127.0.0.1:{free_port()}"
        self.arguments = [
            f"--data-dir={self.dir / 'data'}",
            f"--listen-client-urls={self.url}",
            f"--advertise-client-urls={self.url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        ]


class ApiServer(Daemon):
    def __init__(self, etcd):
        super().__init__("kube-apiserver")
        self.url = f"https://{self.address}"
        self._token, self._certificate = secrets.token_hex(), self.dir / "apiserver.crt"
        (self.dir / "tokens.csv").write_text(f"{self._token},tester,1,system:masters\n")
        key = self.dir / "accounts.key"
        pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        key.write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
        self.arguments = [
            f"--etcd-servers={etcd.url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.address.partition(':')[2]}",
            f"--cert-dir={self.dir}",
            f"--token-auth-file={self.dir / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            f"--service-account-issuer={self.url}",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=192.0.2.0/24",
        ]
        cluster = {"server": self.url, "certificate-authority": str(self._certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "lab", "cluster": cluster}],
            "users": [{"name": "lab", "user": {"token": self._token}}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
            "current-context": "lab",
        }
        self.kubeconfig = self.write("kubeconfig", config)
        self.kubeconfig.chmod(0o600)

    def call(self, path, body=None):
        """The status and the reply's text. With a body, it is a POST."""
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), headers)
        try:
            context = ssl.create_default_context(cafile=self._certificate)
            reply = urllib.request.urlopen(request, timeout=60, context=context)
        except urllib.error.HTTPError as error:
            reply = error
        with reply:
            return reply.status, reply.read().decode()

    def create(self, path, body):
        status, text = self.call(f"{path}?fieldValidation=Strict", body)
        assert status == 201, text

    def ready(self):
        return self.call("/readyz")[0] == 200
