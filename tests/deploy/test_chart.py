"""The Helm chart, installed on a real API server with the controllers that act on it."""

import json
from base64 import b64decode
from contextlib import ExitStack

import psutil
import pytest

import mlupool
from mlupool import admin
from mlupool.transport.channels import Target
from mlupool_proto.protocol import tokens
from tests.deploy.cluster import Cluster
from tests.deploy.fleet import Dns, Proxy, new_host, probe, running
from tests.support.outside import ROOT
from tests.support.servers import SERVE, eventually
from tests.support.tenants import Authority, bearer, token_of

pytestmark = pytest.mark.acceptance

CHART = ROOT / "deploy/helm/mlupool"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster.start()


@pytest.fixture
def install(cluster, tmp_path):
    def install(release, *settings, tenant="a"):
        tenants = tmp_path / "tenants.toml"
        text = f'[tenants.{tenant}]\ntokens = ["{tokens.digest(token_of(tenant))}"]'
        tenants.write_text(text, "utf-8-sig", newline="\r\n")
        values = f"--set-file=tenants={tenants}", "--set=tlsSecret=tls", *(f"--set={one}" for one in settings)
        cluster.run("helm", "upgrade", "--install", release, CHART, *values)

    return install


def pods(cluster, release, component, count):
    def find():
        labels = f"app.kubernetes.io/instance={release},app.kubernetes.io/component={component}"
        found = cluster.get("pods", "--selector", labels)["items"]
        return found if len(found) == count else None

    return eventually(find, 60)


def mount(cluster, pod, root):
    """Writes a pod's volumes under a folder, and gives its container with paths that lead there."""
    (container,) = pod["spec"]["containers"]
    volumes, text = {volume["name"]: volume for volume in pod["spec"]["volumes"]}, json.dumps(container)
    for point in container["volumeMounts"]:
        assert "subPath" not in point, "such a mount is never brought up to date"
        (folder := root / point["mountPath"].lstrip("/")).mkdir(parents=True)
        if secret := volumes[point["name"]].get("secret"):
            data = cluster.get("secret", secret["secretName"])["data"]
            for item in secret.get("items") or [{"key": key, "path": key} for key in data]:
                (folder / item["path"]).write_bytes(b64decode(data[item["key"]]))
        elif source := volumes[point["name"]].get("configMap"):
            for key, content in cluster.get("configmap", source["name"])["data"].items():
                (folder / key).write_text(content)
    return json.loads(text.replace('"/etc/', f'"{root}/etc/'))


def answers_probes(container, host):
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    requests = [value["httpGet"] for key, value in container.items() if "Probe" in key and "httpGet" in value]
    assert requests and {ports[request["port"]] for request in requests} == {9464}
    return all(probe(host, request["path"])[0] == 200 for request in requests)


def test_the_pods_that_it_describes_serve_a_client(cluster, install, tmp_path, monkeypatch):
    server_host, proxy_host, authority = new_host(), new_host(), Authority(tmp_path)
    tls = authority.issue(proxy_host)
    cluster.run(
        "kubectl", "create", "secret", "tls", "tls", "--cert", tls["certificate"], "--key", tls["key"]
    )
    install("served", f"host={server_host}")
    server = mount(cluster, pods(cluster, "served", "server", 3)[0], tmp_path / "server")
    proxy = mount(cluster, pods(cluster, "served", "proxy", 2)[0], tmp_path / "proxy")
    variables = {one["name"]: one["value"] for one in proxy["env"]}
    assert variables["MLUPOOL_SERVERS"] == "served-server.pools.svc.cluster.local"

    with ExitStack() as stack:
        command = *SERVE[:-1], *server["args"], "--no-warm-up"
        process = psutil.Process(stack.enter_context(running(*command)).pid)
        dns = Dns(tmp_path, stack, variables["MLUPOOL_SERVERS"])
        dns.list([server_host])
        variables |= {"MLUPOOL_HOST": proxy_host, "MLUPOOL_NAMESERVER": dns.address}
        eventually(lambda: answers_probes(server, server_host), 60)
        front = Proxy(stack, proxy["args"][-1], **variables)
        front.await_servers(ready=1, live=1)
        assert answers_probes(proxy, proxy_host)
        scrape = pods(cluster, "served", "proxy", 2)[0]["metadata"]["annotations"]["prometheus.io/path"]
        assert "mlupool_certificate_expiry_timestamp_seconds" in probe(proxy_host, scrape)[1]
        monkeypatch.setenv("MLUPOOL_CA", str(authority.file))
        with mlupool.connect(front.address, token=token_of("a"), device=1) as pool:
            assert pool.ops.abs([-1.5]) == [1.5]
            target = Target(f"{server_host}:50051", tuple(bearer("a")), None)
            eventually(lambda: [one.carrier for one in admin.status(target).contexts] == ["direct"], 60)
        listening = {one.laddr.port for one in process.net_connections() if one.status == psutil.CONN_LISTEN}
        assert listening == {port["containerPort"] for port in server["ports"]}


def test_one_server_goes_at_a_time_and_stays_listed_while_it_drains(cluster, install):
    install("drained", "autoscaling.enabled=false", "server.drainSeconds=1000000")
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node"}}
    cluster.run("kubectl", "create", "-f", "-", input=json.dumps(node))
    names = [pod["metadata"]["name"] for pod in pods(cluster, "drained", "server", 3)]
    for number, name in enumerate(names, 200):
        binding = {"metadata": {"name": name}, "target": {"name": "node"}}
        assert cluster.post(f"pods/{name}/binding", binding).returncode == 0
        ready = [{"type": "Ready", "status": "True"}]
        status = {"status": {"phase": "Running", "podIP": f"192.0.2.{number}", "conditions": ready}}
        cluster.run("kubectl", "patch", "pod", name, "--subresource=status", "--patch", json.dumps(status))
    eventually(lambda: cluster.get("pdb", "drained-server")["status"]["disruptionsAllowed"] == 1, 60)

    def evict(name):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        return cluster.post(f"pods/{name}/eviction", eviction)

    def draining():
        slices = cluster.get("endpointslices", "--selector=kubernetes.io/service-name=drained-server")[
            "items"
        ]
        endpoints = [endpoint for one in slices for endpoint in one["endpoints"] or ()]
        return [endpoint["conditions"] for endpoint in endpoints if endpoint["conditions"]["terminating"]]

    assert evict(names[0]).returncode == 0
    assert "disruption budget" in evict(names[1]).stderr
    assert cluster.get("pod", names[0])["metadata"]["deletionGracePeriodSeconds"] > 1_000_000
    assert [conditions["ready"] for conditions in eventually(draining, 60)] == [True]


def test_new_tenants_need_no_roll_out_and_new_devices_do(cluster, install):
    def template():
        return cluster.get("deployment", "changed-server")["spec"]["template"]

    install("changed", "metricsFrom[0].podSelector.matchLabels.app=prometheus")
    first = template()
    install("changed", tenant="b")
    assert template() == first
    assert b"[tenants.b]" in b64decode(cluster.get("secret", "changed-server")["data"]["pool.toml"])
    install("changed", "server.config=threads = 1")
    assert template() != first


def test_it_names_a_missing_value(cluster):
    assert "tenants: give" in cluster.attempt("helm", "template", CHART, "--set=tlsSecret=tls").stderr
    assert "tlsSecret: name" in cluster.attempt("helm", "template", CHART, "--set=tenants=x").stderr
