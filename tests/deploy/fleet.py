"""Servers behind the HAProxy configuration that we ship, found by a real DNS server. Each has a loopback address."""

import secrets
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from getpass import getuser
from itertools import count

import pytest
from prometheus_client.parser import text_string_to_metric_families

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool.transport.tls import Tls
from tests.support import scraping
from tests.support.outside import ROOT, program
from tests.support.servers import eventually
from tests.support.tenants import Authority, Configured, bearer, token_of

CONFIG = ROOT / "deploy/haproxy/haproxy.cfg"
NAME = "servers.test"

_NETWORK = f"127.{1 + secrets.randbelow(254)}.{secrets.randbelow(256)}"
_numbers = count(1)


def new_host():
    """An address on which the usual ports are free."""
    return f"{_NETWORK}.{next(_numbers)}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def probe(host, path):
    """The status and text from a server's or a proxy's HTTP port, which may not be open yet."""
    try:
        return scraping.get(f"http://{host}:9464{path}")
    except OSError:
        return None, ""


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Dns:
    def __init__(self, folder, stack, name=NAME):
        self._name, port = name, free_port()
        self._file = folder / f"hosts-{port}"
        self._file.touch()
        self.address = f"127.0.0.1:{port}"
        options = "--keep-in-foreground --no-resolv --no-hosts --conf-file= --pid-file= --bind-interfaces"
        own = f"--port={port}", f"--addn-hosts={self._file}", f"--user={getuser()}"
        self._command = program("dnsmasq"), *options.split(), "--listen-address=127.0.0.1", *own
        self._stack, self._process = stack, None

    def list(self, hosts):
        self._file.write_text("".join(f"{host} {self._name}\n" for host in hosts))
        if self._process:
            self._process.send_signal(signal.SIGHUP)
        else:
            self._process = self._stack.enter_context(running(*self._command))


class Proxy:
    def __init__(self, stack, config=CONFIG, **variables):
        variables = {"MLUPOOL_HOST": new_host(), "MLUPOOL_SERVERS": NAME, **variables}
        self.host = variables["MLUPOOL_HOST"]
        self.address = f"{self.host}:50051"
        self._stack, self._command = stack, (program("haproxy"), "-db", "-f", config)
        self._variables = {name: str(value) for name, value in variables.items()}
        self.start()

    def start(self):
        self.process = self._stack.enter_context(running(*self._command, env=self._variables))

    def kill(self):
        self.process.kill()
        self.process.wait()

    def await_servers(self, *, ready, live, draining=0):
        expected = {"servers": ready, "direct": ready, "waiting": live, "direct_waiting": live}
        eventually(lambda: self._active() == expected | {"stores": live - draining}, 30)

    def _active(self):
        assert self.process.poll() is None
        families = text_string_to_metric_families(probe(self.host, "/metrics?scope=backend")[1])
        return {
            sample.labels["proxy"]: sample.value
            for family in families
            for sample in family.samples
            if sample.name == "haproxy_backend_active_servers"
        }


class Fleet(ExitStack):
    """Each server's device is of a model of its own, so a context can tell where it is."""

    def __init__(self, folder, *, inner_tls=False, **keys):
        super().__init__()
        self.authority = Authority(folder)
        self.servers = {}
        self._folder = folder
        self._dns = Dns(folder, self)
        shared = {"behind_tls_proxy": True, "direct_port": 50052, "drain_seconds": 1000}
        self._keys = {"tenants": {"a": {}}, **shared, **keys}
        self._variables = {"MLUPOOL_NAMESERVER": self._dns.address}
        self._inner_tls = inner_tls
        if inner_tls:
            self._variables["MLUPOOL_SERVERS_CA"] = self.authority.file

    def start(self, servers):
        for _ in range(servers):
            self.add_server()
        self.proxy = self.add_proxy()
        self.proxy.await_servers(ready=servers, live=servers)
        return self

    def add_server(self):
        host = new_host()
        own = {"metrics": f"{host}:9464", "models": {host: {}}, "devices": [{"model": host}]}
        if self._inner_tls:
            own["tls"] = self.authority.issue(host, NAME)
        self.servers[host] = self.enter_context(Configured(listen=f"{host}:50051", **own, **self._keys))
        self._dns.list(self.servers)
        return host

    def replace(self, host):
        """Takes an ended server out of DNS, and puts a new one in."""
        self.servers.pop(host).process.wait(10)
        return self.add_server()

    def add_proxy(self, order=()):
        """With `order`, it has a DNS server of its own, and so fills its slots with the servers in that order."""
        host, variables = new_host(), self._variables
        if order:
            dns = Dns(self._folder, self)
            dns.list(order[:1])
            variables = variables | {"MLUPOOL_NAMESERVER": dns.address}
        issued = self.authority.issue(host, "localhost")
        issued["key"].rename(f"{issued['certificate']}.key")
        proxy = Proxy(self, MLUPOOL_HOST=host, MLUPOOL_PEM=issued["certificate"], **variables)
        for listed, _ in enumerate(order, 1):
            proxy.await_servers(ready=listed, live=listed)
            # Not before dnsmasq has answered: while it starts, the signal to reload would end it.
            dns.list(order[: listed + 1])
        return proxy

    def connect(self, **options):
        return mlupool.connect(self.proxy.address, token=token_of("a"), **options)

    def status(self, host):
        """Asks a server itself, past the proxy."""
        tls = Tls() if self._inner_tls else None
        return admin.status(Target(self.servers[host].address, tuple(bearer("a")), tls))

    def await_no_contexts(self):
        eventually(lambda: not any(self.status(host).contexts for host in self.servers), 30)

    def await_carrier(self, pool, carrier):
        """Waits until the context's own server has it on that carrier."""
        wanted = pool._memory.welcome.context, carrier
        eventually(lambda: wanted in [(one.id, one.carrier) for one in self.status(pool.model).contexts], 60)

    def channel(self, proxy=None):
        return Target.from_environment((proxy or self.proxy).address).channel()


@contextmanager
def started(folder, servers, **keys):
    with pytest.MonkeyPatch.context() as patch, Fleet(folder, **keys) as fleet:
        patch.setenv("MLUPOOL_CA", str(fleet.authority.file))
        yield fleet.start(servers)
