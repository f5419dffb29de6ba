"""The HTTP listener: what it counts, who may read it, and what it puts up with."""

import re
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest
from grpc import RpcError

from mlupool.transport.embedded import SERVER_COMMAND
from mlupool_proto.types.limits import MIB
from mlupool_server.configuration.addresses import check_address
from mlupool_server.configuration.config import load
from mlupool_server.configuration.errors import BadConfig
from tests.support import raw
from tests.support.outside import ROOT
from tests.support.scraping import Scrape, get
from tests.support.servers import Server, eventually, resident
from tests.support.tenants import Authority, Configured, bearer, token_of, write_config

X = {"x": {"dims": [1], "values": [-1]}}


def visit(server):
    return socket.create_connection(server.http.removeprefix("http://").rsplit(":", 1), timeout=20)


def test_metrics_need_a_tenant_that_sees_all_and_probes_need_nothing(watched):
    answers = {
        one: get(f"{watched.http}/metrics", one) for one in (None, "nobody", "speech", "watcher", "boss")
    }
    assert [status for status, _ in answers.values()] == [401, 401, 403, 200, 200]
    assert ["vision" in text for _, text in answers.values()] == [False, False, False, True, True]
    assert [get(watched.http + path)[0] for path in ("/live", "/ready", "/", "/ready/x")] == [
        200,
        200,
        404,
        404,
    ]
    assert [get(f"{watched.http}/ready", method=one)[0] for one in ("OPTIONS", "POST")] == [200, 405]


def test_the_counts_are_exact(watched):
    before = Scrape(watched)
    with raw.channel_to(watched) as channel:
        call = raw.one_shot(channel, "Abs")
        for _ in range(5):
            call(X, 60, bearer("speech"))
        raw.refusal(call, X, 20, bearer("nobody"))
        raw.refusal(call, X, 20, [*bearer("speech"), ("mlupool-model", "chosen-by-a-client")])
        with (
            raw.Context(channel, bearer("speech"), resumable=True, devices=1) as first,
            raw.Context(channel, bearer("speech"), devices=1) as second,
        ):
            raw.refusal(call, X, 20, bearer("speech"))
            raw.refusal(lambda: raw.Context(channel, bearer("vision"), exclusive=True))
            resume = {"epoch": first.welcome.epoch, "secret": first.welcome.secret}
            with raw.Context(channel, bearer("speech"), resume=resume) as resumed:
                during = Scrape(watched)
                resumed.send(close=True)
                resumed.finish()
            second.send(device=7)
            with suppress(RpcError):
                second.finish()
    after = Scrape(watched)

    def rise(name, **labels):
        return after(name, **labels) - before(name, **labels)

    assert (during("contexts", tenant="speech"), during("device_contexts"), after("contexts")) == (2, 2, 0)
    assert rise("one_shot_seconds_count", tenant="speech") == rise("one_shot_seconds_bucket", le="+Inf") == 5
    assert rise("tenant_launches_total", tenant="speech") == 5 and rise("one_shot_seconds_sum") > 0
    assert (rise("contexts_opened_total"), rise("contexts_resumed_total")) == (2, 1)
    assert [rise("contexts_ended_total", cause=one) for one in ("closed", "error", "lease")] == [1, 1, 0]
    refusals = {"identity": 1, "bad_request": 2, "contexts": 1, "full": 1}
    assert {reason: rise("refusals_total", reason=reason) for reason in refusals} == refusals
    assert rise("refusals_total") == 5

    def series(scrape):
        return [line.rpartition(" ")[0] for line in scrape.text.splitlines()]

    assert series(before) == series(during) == series(after)


def test_the_manual_lists_every_metric(watched):
    served = set(re.findall(r"^# TYPE mlupool_(\w+)", Scrape(watched).text, re.M))
    section = (ROOT / "docs/monitoring.md").read_text().split("## Metrics")[1].split("\n## ")[0]
    listed = {
        name for cell in re.findall(r"^\| (`.*?) \|", section, re.M) for name in re.findall(r"`(\w+)`", cell)
    }
    assert listed == served | {"certificate_expiry_timestamp_seconds"}


def test_tls_reloads_and_the_end(tmp_path):
    authority = Authority(tmp_path)
    tls = {**authority.issue("127.0.0.1"), "client_ca": authority.file}
    probe, known = (ssl.create_default_context(cafile=authority.file) for _ in range(2))
    known.load_cert_chain(*authority.issue("prometheus.test").values())
    tenants = {"watcher": {"monitor": True, "subjects": ["prometheus.test"]}}
    with Configured(tls=tls, tenants={**tenants, "leaving": {}}, metrics="127.0.0.1:0") as server:
        assert get(f"{server.http}/ready", tls=probe)[0] == 200
        assert get(f"{server.http}/metrics", "watcher", probe)[0] == 403
        with pytest.raises(OSError):
            get(server.http.replace("https", "http") + "/metrics", "watcher")
        with socket.create_connection(server.address.split(":"), 20) as plain, suppress(ConnectionError):
            plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
            plain.makefile("rb").read()
        assert "leaving" in Scrape(server, None, known).text

        server.reload(lease_seconds=-1)
        assert Scrape(server, None, known)("config_stale") == 1

        expiry = int(time.time()) + 3600
        authority.issue("127.0.0.1", expiry=expiry)
        server.reload(tenants=tenants)
        scrape = Scrape(server, None, known)
        assert "leaving" not in scrape.text and scrape("config_stale") == 0
        assert scrape("certificate_expiry_timestamp_seconds") == expiry
        assert min(scrape("config_reloads_total", result=one) for one in ("ok", "failed")) >= 1
        with known.wrap_socket(
            socket.create_connection(server.http.removeprefix("https://").split(":")),
            server_hostname="127.0.0.1",
        ) as connection:
            assert ssl.cert_time_to_seconds(connection.getpeercert()["notAfter"]) == expiry
        assert all("stays as it was" in line for line in server.complaints())


@pytest.mark.parametrize(
    ("keys", "sentence"),
    [
        ({"metrics": "0.0.0.0:9464"}, "beyond loopback.*identity.*encryption"),
        ({"metrics": "0.0.0.0:9464", "listen": "unix:pool", "tenants": {"a": {}}}, "must give encryption"),
        ({"metrics": "9464"}, "metrics: an address for HTTP is host:port"),
        ({"metrics": "unix:1"}, "metrics: an address for HTTP is host:port"),
        ({"metrics": "127.0.0.1:99999"}, "an address is host:port"),
    ],
)
def test_addresses_that_are_refused(keys, sentence, tmp_path):
    write_config(file := tmp_path / "pool.toml", **keys)
    with pytest.raises(BadConfig, match=sentence):
        check_address(load(file, {}))


def test_a_port_in_use_is_an_error_but_not_to_an_embedded_server(watched, tmp_path):
    write_config(file := tmp_path / "pool.toml", metrics=watched.http.removeprefix("http://"), warm_up=False)
    command = [*SERVER_COMMAND, "--config", file, "--listen", "127.0.0.1:0"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1 and ended.stderr.startswith("mlupool serve: metrics: cannot listen on")

    command[1:1] = "-X", "importtime"
    ended = subprocess.run([*command, "--embedded"], input="", capture_output=True, text=True, timeout=60)
    assert re.match(r"listening on \d+ beside unix:", ended.stdout)
    assert all(line.startswith("import time:") for line in ended.stderr.splitlines())
    assert not re.search("aiohttp|prometheus|jsonlogger", ended.stderr)


def test_ready_follows_room_and_sigterm():
    with Server("--metrics", "127.0.0.1:0", "--no-warm-up") as server, raw.channel_to(server) as channel:
        with raw.Context(channel, exclusive=True):
            assert get(f"{server.http}/ready") == (503, "full\n")
            assert Scrape(server, None)("saturation") == 1
        eventually(lambda: get(f"{server.http}/ready")[0] == 200)
        with raw.Context(channel):
            server.process.terminate()
            eventually(lambda: get(f"{server.http}/ready") == (503, "draining\n"))
            assert get(f"{server.http}/live")[0] == 200 and Scrape(server, None)("draining") == 1
        assert server.process.wait(20) == 0 and server.complaints() == []


def test_idle_and_junk_clients_cost_little_and_keep_nobody_out(watched):
    Scrape(watched)
    descriptors, memory = watched.front.num_fds(), resident(watched.front)
    start = b"GET /live HTTP/1.1\r\nHost: pool\r\n"
    with ExitStack() as stack:
        for _ in range(400):
            stack.enter_context(visit(watched)).sendall(start)
        assert get(f"{watched.http}/ready")[0] == 200 and Scrape(watched)("ready") == 1
        assert watched.front.num_fds() <= descriptors + 135
    for junk in (
        bytes(range(256)),
        start + f"Authorization: Bearer {token_of('boss')}\0\r\n\r\n".encode(),
        start + b"Long: " + b"x" * 32 * MIB,
        start + b"Many: x\r\n" * MIB,
        start + b"Content-Length: 99999999999\r\n\r\n" + bytes(32 * MIB),
        (start + b"\r\n") * MIB,
        b"GET //[ HTTP/1.1\r\nHost: pool\r\n\r\n",
        b"GET /metrics HTTP/1.1\r\nHost: pool\r\nAuthorization: Bearer \xff\xfe\r\n\r\n",
    ):
        with visit(watched) as connection, suppress(ConnectionError):
            connection.sendall(junk)
            assert connection.makefile("rb").read().count(b"HTTP/1.") <= 2
    eventually(lambda: watched.front.num_fds() <= descriptors + 4)
    assert resident(watched.front) < memory + 24 * MIB
    assert watched.complaints() == [] and "the-token-of" not in watched.log()


@pytest.mark.acceptance
def test_a_silent_client_is_dropped(watched):
    with visit(watched) as connection:
        assert connection.recv(1) == b""
