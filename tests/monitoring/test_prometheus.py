"""The shipped alerts and dashboard, on a real Prometheus that scrapes a pool while things go wrong."""

import json
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlencode

import numpy as np
import psutil

import mlupool
from mlupool.transport.channels import Target
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.outside import ROOT, program
from tests.support.scraping import Scrape, get
from tests.support.servers import eventually
from tests.support.tenants import Authority, Configured, bearer, token_of

SHIPPED = ROOT / "deploy/prometheus"
ALERTS = set(re.findall(r"alert: (\w+)", (SHIPPED / "alerts.yml").read_text()))
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text())
VARIABLES = {"$instance": ".*", "$tenant": ".*", "$__rate_interval": "5m"}
POOL = {
    "metrics": "127.0.0.1:0",
    "timing": "modelled",
    "lease_seconds": 0.01,
    "models": {"SLOW": {"launch_overhead": 1.5}, "SMALL": {"memory": "16 MiB"}},
    "devices": [{"model": "SLOW"}, {"model": "SMALL"}],
    "tenants": {
        "watcher": {"monitor": True},
        "a": {"memory": "16 MiB", "exclusive_devices": 1},
        "boss": {"admin": True},
    },
}
X = {"x": {"dims": [1], "values": [-1]}}


class Prometheus:
    def __init__(self, process):
        def listeners():
            assert process.poll() is None
            return [one for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"]

        self._url = f"http://127.0.0.1:{eventually(listeners, 30)[0].laddr.port}"
        eventually(lambda: get(f"{self._url}/-/ready")[0] == 200, 30)

    def api(self, path, **parameters):
        status, text = get(f"{self._url}/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)["data"]

    def query(self, query):
        return self.api("query", query=query)["result"]

    def fired(self):
        return {
            one["metric"]["alertname"] for one in self.query('max_over_time(ALERTS{alertstate="firing"}[1h])')
        }

    def sees(self, *alerts, meanwhile=lambda: None):
        def fired():
            meanwhile()
            time.sleep(0.1)
            return self.fired() >= {f"Mlupool{name}" for name in alerts}

        eventually(fired, 60)


@contextmanager
def prometheus_on(server, folder):
    """Runs the shipped files, with minutes shortened to seconds."""
    shutil.copytree(SHIPPED, folder, dirs_exist_ok=True)
    (folder / "token").write_text(token_of("watcher") + "\n")
    subprocess.run([program("promtool"), "check", "config", "prometheus.yml"], cwd=folder, check=True)
    for name, pattern, replacement in [
        ("prometheus.yml", "127.0.0.1:9464", server.http.removeprefix("https://")),
        ("prometheus.yml", "15s", "500ms"),
        ("alerts.yml", r"\[\d+m\]", "[4s]"),
        ("alerts.yml", "for: 2m", "for: 3s"),  # On a busy host, a scrape may miss so short a deadline.
        ("alerts.yml", r"for: \d+m", "for: 0s"),
    ]:
        (folder / name).write_text(re.sub(pattern, replacement, (folder / name).read_text()))
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address=127.0.0.1:0"]
    with subprocess.Popen([program("prometheus"), *options, "--log.level=warn"], cwd=folder) as process:
        try:
            yield Prometheus(process)
        finally:
            process.kill()


def filled(query):
    return re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], query)


def test_promtool_likes_the_metrics(watched):
    subprocess.run(
        [program("promtool"), "check", "metrics"], input=Scrape(watched).text, text=True, check=True
    )


def test_every_alert_fires_and_every_query_has_data(tmp_path, monkeypatch):
    authority = Authority(tmp_path)
    monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
    with ExitStack() as stack:
        server = stack.enter_context(Configured(tls=authority.issue("127.0.0.1"), **POOL))
        prometheus = stack.enter_context(prometheus_on(server, tmp_path))
        channel = stack.enter_context(Target.from_environment(server.address).channel())
        call = raw.one_shot(channel, "Abs")

        pool = stack.enter_context(server.connect("a", model="SMALL"))
        assert pool.ops.abs([-1.0]) == 1
        eventually(lambda: prometheus.query("count_over_time(mlupool_ready[1h]) > 2"), 60)
        assert prometheus.fired() == set()

        kept = pool.to_device(np.zeros(15 * MIB, np.uint8))
        pool.sync()
        slow = [call.future(X, 120, [*bearer("a"), ("mlupool-model", "SLOW")]) for _ in range(16)]
        stack.enter_context(
            raw.Context(channel, bearer("a"), False, ordinal=1, exclusive=True, wait_seconds=300)
        )
        authority.issue("127.0.0.1", expiry=int(time.time()) + 86_400)
        server.reload()
        server.reload(contexts=0)

        def misbehave():
            raw.refusal(call, X, 20, bearer("nobody"))
            raw.refusal(call, X, 20, [*bearer("a"), ("mlupool-model", "NONE")])
            with raw.Context(channel, bearer("a"), resumable=True):
                assert call(X, 20, [*bearer("a"), ("mlupool-model", "SMALL")]).reason

        with mlupool.inject("failed-launch", device=1, address=server.address, token=token_of("boss")):
            alerts = "Refusals UnknownCallers LeasesLost TenantFaults DeviceBusy OneShotsSlow LineIsStuck"
            prometheus.sees(*alerts.split(), meanwhile=misbehave)
        prometheus.sees("DeviceMemoryLow", "TenantMemoryLow", "ConfigStale", "CertificateExpires")

        for panel in DASHBOARD["panels"]:
            for target in panel.get("targets", ()):
                values = [float(one["value"][1]) for one in prometheus.query(filled(target["expr"]))]
                assert values and np.isfinite(values).all(), target
        for variable in DASHBOARD["templating"]["list"][1:]:
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", filled(variable["query"])).groups()
            assert prometheus.api(f"label/{label}/values", **{"match[]": series}), variable

        def kill_a_device():
            with suppress(psutil.Error, IndexError):  # The last one may still be dying.
                server.device(0).kill()

        del kept, slow
        server.reload(contexts=1)
        prometheus.sees("Full", "DeviceRestarted", "DeviceDown", meanwhile=kill_a_device)
        server.process.kill()
        prometheus.sees("Down")
        assert prometheus.fired() == ALERTS
        assert "error expanding" not in json.dumps(prometheus.api("rules"))
