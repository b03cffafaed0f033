"""MIT's Kerberos KDC on loopback, with a realm of its own.

with Kdc() as kdc:
    keytab = kdc.add("headroom")  # and give clients KRB5_CONFIG=kdc.config
"""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager

from lab.daemon import Daemon
from lab.programs import program
from lab.traffic import unique

REALM = "LAB.TEST"


class Kdc(Daemon):
    def __init__(self):
        super().__init__("krb5kdc")
        self.config = self.dir / "krb5.conf"
        self.config.write_text(self.client_config(self.address))
        (self.dir / "kdc.conf").write_text(
            f"[realms]\n{REALM} = {{\ndatabase_name = {self.dir}/principals\nkey_stash_file = {self.dir}/stash\n"
            f"kdc_listen = {self.address}\nkdc_tcp_listen = {self.address}\nmax_renewable_life = 1d\n}}\n"
            "[logging]\ndefault = STDERR\n"
        )
        self._environment = os.environ | {"KRB5_CONFIG": self.config, "KRB5_KDC_PROFILE": self.dir / "kdc.conf"}
        self.arguments, self.options = ["-n"], {"env": self._environment}
        self._run("kdb5_util", "create", "-s", "-P", unique("master"))

    @staticmethod
    def client_config(address):
        """Nothing is looked up in DNS."""
        return (
            f"[libdefaults]\ndefault_realm = {REALM}\ndns_lookup_kdc = false\ndns_lookup_realm = false\nrdns = false\n"
            'dns_canonicalize_hostname = false\nqualify_shortname = ""\nudp_preference_limit = 1\n'
            f"[realms]\n{REALM} = {{\nkdc = {address}\n}}\n"
        )

    def ready(self):
        host, port = self.address.split(":")
        with socket.socket() as probe:
            return probe.connect_ex((host, int(port))) == 0

    def _run(self, name, *arguments):
        subprocess.run([program(name), *arguments], env=self._environment, check=True, capture_output=True)

    def add(self, principal, life="1h"):
        """Returns its keytab."""
        self._run("kadmin.local", "addprinc", "-randkey", "+requires_preauth", "-maxlife", life, principal)
        return self.new_key(principal)

    def new_key(self, principal):
        """Returns a keytab. Older ones stop working."""
        keytab = self.dir / f"{unique('key')}.keytab"
        self._run("kadmin.local", "ktadd", "-k", keytab, principal)
        return keytab

    def kinit(self, principal, keytab, cache, *arguments):
        self._run("kinit", "-k", "-t", keytab, "-c", cache, *arguments, principal)

    def logins(self, principal):
        """How often it was given a ticket-granting ticket, new or renewed."""
        return sum("ISSUE" in line and f" {principal}@{REALM} for krbtgt/" in line for line in self.log().splitlines())

    @contextmanager
    def frozen(self):
        """It accepts connections and answers none."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)
