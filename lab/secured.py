"""One real broker with an authorizer, and a listener for each way of logging in.

with SecuredKafka() as secured:
    user = secured.new_user(*MAIN_JOB)
    run("status", "-b", secured.address["SASL_SSL"], "--client-config", secured.client_config(user))
"""

import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import admin

from lab.certificates import Identity
from lab.iam_gate import IamGate
from lab.kafka import QUICK_START, Kafka, free_port
from lab.kdc import REALM
from lab.traffic import Traffic, unique
from lab.waiting import eventually

MAIN_JOB = (("topic", "DESCRIBE"), ("topic", "DESCRIBE_CONFIGS"), ("group", "DESCRIBE"))
EVERYTHING = (*MAIN_JOB, ("topic", "READ"), ("cluster", "DESCRIBE"), ("cluster", "DESCRIBE_CONFIGS"))
SESSION_SECONDS = 2  # after which the broker wants a new login

_MODULES = "org.apache.kafka.common.security"
_PROTOCOLS = {
    "SASL_SSL": "SASL_SSL",
    "SASL_PLAINTEXT": "SASL_PLAINTEXT",
    "SSL": "SSL",
    "MTLS": "SSL",
    "IAM": "PLAINTEXT",
}
_RESOURCES = {
    "topic": admin.ResourceType.TOPIC,
    "group": admin.ResourceType.GROUP,
    "cluster": admin.ResourceType.BROKER,
}


@dataclass(frozen=True)
class User:
    name: str
    password: str


class SecuredKafka:
    """`traffic` is a super user. The broker's certificate names 127.0.0.1 only. With a Kdc, it takes Kerberos too."""

    def __init__(self, kdc=None):
        self.kdc = kdc
        self._stack = ExitStack()
        self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="secured-")))
        self.ca = Identity.authority()
        self.ca_file = self.ca.write(self.folder, "ca")[0]
        self._unused = [User(f"user{number}", unique("pw")) for number in range(60)]
        ports = {name: free_port() for name in _PROTOCOLS}
        self.iam = self._stack.enter_context(IamGate(ports["IAM"]))
        self.address = {name: f"127.0.0.1:{port}" for name, port in ports.items()} | {"IAM": self.iam.address}
        realm = [f"-Djava.security.krb5.conf={kdc.config}"] if kdc else []
        self.kafka = Kafka(settings=self._settings(), jvm_args=[*QUICK_START, *realm])
        values = self._add_listeners(ports)
        self.address |= {"PLAINTEXT": self.kafka.bootstrap, "CONTROLLER": values["controller.quorum.voters"][2:]}

    def _settings(self):
        own, keystore = self.ca.issue("broker", ["127.0.0.1"]), self.folder / "broker.pem"
        keystore.write_text(own.key_pem() + own.pem)
        users = " ".join(f'user_{user.name}="{user.password}"' for user in self._unused)
        modules = {
            "PLAIN": f"plain.PlainLoginModule required {users}",
            "SCRAM-SHA-256": "scram.ScramLoginModule required",
            "SCRAM-SHA-512": "scram.ScramLoginModule required",
            "OAUTHBEARER": 'oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker"',
        }
        modules = {mechanism: f"{_MODULES}.{module}" for mechanism, module in modules.items()}
        if self.kdc:
            modules["GSSAPI"] = (
                "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true isInitiator=false "
                f'keyTab="{self.kdc.add("kafka/127.0.0.1")}" principal="kafka/127.0.0.1@{REALM}"'
            )
        return {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "sasl.enabled.mechanisms": ",".join(modules),
            "sasl.kerberos.service.name": "kafka",
            "connections.max.reauth.ms": SESSION_SECONDS * 1000,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca_file,
            "listener.name.mtls.ssl.client.auth": "required",
            "num.network.threads": 1,
            **{
                f"listener.name.{listener}.{mechanism.lower()}.sasl.jaas.config": f"{module};"
                for listener in ("sasl_ssl", "sasl_plaintext")
                for mechanism, module in modules.items()
            },
        }

    def _add_listeners(self, ports):
        path = self.kafka.dir / "node1.properties"
        values = dict(line.split("=", 1) for line in path.read_text().splitlines())
        for name, protocol in _PROTOCOLS.items():
            values["listeners"] += f",{name}://127.0.0.1:{ports[name]}"
            values["advertised.listeners"] += f",{name}://{self.address[name]}"
            values["listener.security.protocol.map"] += f",{name}:{protocol}"
        path.write_text("".join(f"{key}={value}\n" for key, value in values.items()))
        return values

    def __enter__(self):
        with self._stack:
            self._stack.enter_context(self.kafka)
            self.traffic = Traffic(self.kafka.bootstrap)
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def new_user(self, *rights):
        """Known to PLAIN at once; see `set_scram_password`."""
        user = self._unused.pop(0)
        self.grant(user.name, *rights)
        return user

    def grant(self, name, *rights):
        """Each right is (resource, operation), and a name if it is not for all."""
        bindings = [
            admin.AclBinding(
                _RESOURCES[resource],
                only[0] if only else "kafka-cluster" if resource == "cluster" else "*",
                admin.ResourcePatternType.LITERAL,
                f"User:{name}",
                "*",
                admin.AclOperation[operation],
                admin.AclPermissionType.ALLOW,
            )
            for resource, operation, *only in rights
        ]
        for future in self.traffic.admin.create_acls(bindings).values() if bindings else ():
            future.result(60)
        own = admin.AclBindingFilter("any", None, "any", f"User:{name}", None, "any", "any")
        eventually(lambda: set(bindings) <= set(self.traffic.admin.describe_acls(own).result(60)))

    def set_scram_password(self, name, password, mechanism="SCRAM-SHA-512"):
        credential = admin.ScramCredentialInfo(admin.ScramMechanism[mechanism.replace("-", "_")], 4096)
        change = admin.UserScramCredentialUpsertion(name, credential, password.encode())
        self.traffic.admin.alter_user_scram_credentials([change])[name].result(60)

    def client_config(self, user, **more):
        """For SASL_SSL with PLAIN, unless `more` (with underscores for dots) says otherwise."""
        values = {
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": self.ca_file,
            "sasl.mechanism": "PLAIN",
            "sasl.username": user.name,
            "sasl.password": user.password,
        } | {key.replace("_", "."): value for key, value in more.items()}
        path = self.folder / f"{unique('client')}.properties"
        path.write_text("".join(f"{key}={value}\n" for key, value in values.items() if value is not None))
        return path
