"""The proxy takes up a renewed certificate by itself, and Prometheus hears of one that is due."""

import json
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack
from datetime import datetime

import pytest
import trustme
from cryptography import x509
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.fleet import Dns, Proxy, probe
from tests.support.outside import ROOT, program
from tests.support.servers import eventually

EXPIRY, STALE = "mlupool_certificate_expiry_timestamp_seconds", "mlupool_config_stale"
PATH = "/metrics/certificate"
DAY = 86_400


def seconds(date):
    return int(datetime.fromisoformat(f"{date}Z").timestamp())


def issue(date):
    """The certificate and its key, as PEM."""
    issued = trustme.CA().issue_cert("pool.test", not_after=datetime.fromisoformat(f"{date}Z"))
    return issued.cert_chain_pems[0].bytes(), issued.private_key_pem.bytes()


class Watched:
    """A proxy whose files change as the kubelet changes a Secret's: a link to their folder is replaced."""

    def __init__(self, folder, stack, *files):
        self._folder, self._versions = folder, 0
        self.publish(*files)
        (dns := Dns(folder, stack)).list([])
        pem = folder / "tls/pool.pem"
        self._host = Proxy(stack, MLUPOOL_PEM=pem, MLUPOOL_NAMESERVER=dns.address, TZ="CST-8").host
        eventually(self.text)

    def publish(self, *files):
        self._versions += 1
        (version := self._folder / str(self._versions)).mkdir()
        for name, content in zip(["pool.pem", "pool.pem.key"], files, strict=False):
            (version / name).write_bytes(content)
        (self._folder / "next").symlink_to(version)
        (self._folder / "next").replace(self._folder / "tls")

    def text(self):
        return probe(self._host, PATH)[1]

    def series(self):
        return {one.name: one.samples[0].value for one in text_string_to_metric_families(self.text())}

    def served(self):
        """When the certificate that a client gets expires."""
        with socket.create_connection((self._host, 50051), 10) as plain:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            with context.wrap_socket(plain) as secure:
                return x509.load_der_x509_certificate(
                    secure.getpeercert(True)
                ).not_valid_after_utc.timestamp()


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda *files: Watched(tmp_path, stack, *files)


def test_a_renewal_is_served_and_a_bad_one_is_not(start, capfd):
    old, new = "2040-02-29T23:59:58", "2100-03-01T00:00:01"
    proxy = start(b"".join(issue(old)))
    assert (proxy.served(), proxy.series()) == (seconds(old), {EXPIRY: seconds(old), STALE: 0})

    certificate, key = issue(new)
    log = []

    def refusals():
        log.append(capfd.readouterr().out)
        return "".join(log).count("the certificate stays as it was")

    for count, bad in enumerate(
        [[certificate, issue(new)[1]], [certificate], [certificate[:200], key], []], 1
    ):
        proxy.publish(*bad)
        eventually(lambda count=count: refusals() == count)
        assert (proxy.served(), proxy.series()) == (seconds(old), {EXPIRY: seconds(old), STALE: 1})

    proxy.publish(certificate, key)
    eventually(lambda: proxy.series() == {EXPIRY: seconds(new), STALE: 0})
    assert proxy.served() == seconds(new)


def test_the_earliest_expiry_in_the_chain_raises_the_alert(start, tmp_path):
    due = "2041-01-05T12:00:00"
    certificate, key = issue("2045-01-01T00:00:00")
    proxy = start((key + certificate + issue(due)[0]).replace(b"\n", b"\r\n"))
    subprocess.run([program("promtool"), "check", "metrics"], input=proxy.text(), text=True, check=True)
    assert proxy.series()[EXPIRY] == seconds(due)

    shutil.copytree(ROOT / "deploy/prometheus", tmp_path, dirs_exist_ok=True)
    (tmp_path / "token").touch()
    assert f"metrics_path: {PATH}\n" in (tmp_path / "behind-proxy.yml").read_text()
    # The clock of promtool starts at 0, so the expiry is counted from 14 days and 10 minutes before it.
    name = "MlupoolCertificateExpires"
    firing = f'count(ALERTS{{alertname="{name}", alertstate="firing"}}) or vector(0)'
    test = {
        "interval": "1m",
        "input_series": [{"series": f'{EXPIRY}{{job="mlupool-proxy"}}', "values": f"{14 * DAY + 600}+0x20"}],
        "promql_expr_test": [
            {"expr": firing, "eval_time": time, "exp_samples": [{"labels": "{}", "value": count}]}
            for time, count in (("5m", 0), ("15m", 1))
        ],
    }
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": ["alerts.yml"], "tests": [test]}))
    for words in ["check", "config", "behind-proxy.yml"], ["test", "rules", "test.yml"]:
        subprocess.run([program("promtool"), *words], cwd=tmp_path, check=True)
