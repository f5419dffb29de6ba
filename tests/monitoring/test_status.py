"""`mlupool status`, `evict` and `drain`, and what each tenant may see and do."""

import json
import os
import pty
import signal
import subprocess

import numpy as np
import pytest
from grpc import StatusCode

import mlupool
from mlupool_proto.types.limits import MIB
from tests.support import raw
from tests.support.commands import MLUPOOL, invoke
from tests.support.scraping import get
from tests.support.servers import CARRIERS, eventually, use_carrier
from tests.support.tenants import bearer, token_of


def environment(server, tenant):
    return {**os.environ, **server.environment(), "MLUPOOL_TOKEN": token_of(tenant)}


def run(server, tenant, *words):
    """What the command prints, or its error."""
    result = invoke(*words, **environment(server, tenant))
    assert (result.exit_code != 0) == result.output.startswith(("mlupool: ", "Usage: "))
    return result.output


def status(server, tenant):
    return json.loads(run(server, tenant, "status", "--json"))


@pytest.fixture
def channel(watched):
    with raw.channel_to(watched) as channel:
        yield channel


@pytest.mark.parametrize("carrier", CARRIERS)
def test_it_shows_what_a_context_holds_and_has_done(watched, carrier, monkeypatch):
    use_carrier(monkeypatch, carrier)
    before = status(watched, "boss")
    with watched.connect("vision", device=1) as pool:
        kept = pool.to_device(np.zeros(4 * MIB, np.uint8))
        for _ in range(3):
            pool.ops.abs([-1.0])
        watched.await_carrier(carrier, token_of("boss"))
        now, text = status(watched, "boss"), run(watched, "boss", "status")
        del kept
    (context,), (*_, vision, _) = now["contexts"], now["tenants"]
    assert (context["tenant"], context["devices"], context["launches"]) == ("vision", [1], 3)
    assert 4 * MIB <= context["memory"] == vision["memory"]["used"] < 5 * MIB
    assert context["busy_seconds"] > 0 and context["connected"] and "127.0.0.1" in context["peer"]
    assert (vision["memory"]["limit"], vision["queues"]["limit"], vision["weight"]) == (1 << 30, None, 2)
    assert [one["contexts"] for one in now["devices"]] == [0, 1]
    assert now["devices"][1]["launches"] == before["devices"][1]["launches"] + 3
    assert now["devices"][1]["memory"] == {"used": context["memory"], "limit": 80 << 30}
    assert f"{context['id']}  vision" in text and "4 MiB / 1 GiB" in text
    assert (context["carrier"], context["local"]) == (carrier.replace("local", "direct"), carrier == "local")
    assert f" {carrier} " in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_tenant_sees_nothing_of_another_but_the_devices_time(watched, channel):
    def view():
        seen = status(watched, "speech")
        for device in seen["devices"]:
            del device["utilization"], device["busy_seconds"]
        return seen

    alone, busy = view(), status(watched, "speech")["devices"][0]["busy_seconds"]
    with watched.connect("vision", device=0) as pool:
        kept = pool.ops.abs(pool.to_device(np.ones(MIB, np.float32)))
        pool.sync()
        with raw.Context(channel, bearer("vision"), False, ordinal=0, exclusive=True, wait_seconds=60):
            (waiting,) = eventually(lambda: status(watched, "vision")["line"])
            assert (waiting["tenant"], waiting["devices"], waiting["exclusive"]) == ("vision", 1, True)
            assert "1 exclusive" in run(watched, "watcher", "status")
            assert view() == alone and "vision" not in run(watched, "speech", "status")
        eventually(lambda: not status(watched, "boss")["line"])
        assert status(watched, "speech")["devices"][0]["busy_seconds"] > busy
        assert status(watched, "vision")["devices"][0]["memory"]["used"] >= 4 * MIB
        del kept
    assert [tenant["name"] for tenant in alone["tenants"]] == ["speech"]
    assert "no tenant's" in run(watched, "nobody", "status")


@pytest.mark.parametrize(("evicter", "by"), [("boss", "an admin"), ("vision", "its own tenant")])
def test_eviction(watched, evicter, by):
    with watched.connect("vision") as pool:
        kept = pool.to_device(np.zeros(MIB, np.uint8))
        pool.sync()
        id = status(watched, "vision")["contexts"][0]["id"]
        for other in ("speech", "watcher"):
            assert run(watched, other, "evict", id) == run(watched, other, "evict", "0" * 12)
        assert not kept.numpy().any()

        assert run(watched, evicter, "evict", f" {id.upper()}\r") == f"evicted context {id} of vision\n"
        with pytest.raises(mlupool.Unavailable, match=f"evicted by {by}"):
            kept.numpy()
    assert "no such context" in run(watched, evicter, "evict", id)
    eventually(lambda: status(watched, "vision")["tenants"][0]["memory"]["used"] == 0)
    assert {"tenant": evicter, "owner": "vision", "context": id}.items() <= watched.events("evict")[
        -1
    ].items()


def test_draining(watched, channel):
    assert "not an admin" in run(watched, "watcher", "drain", "0")
    assert "devices 0 to 1" in run(watched, "boss", "drain", "2")
    with watched.connect("vision", device=0) as staying, raw.Context(channel, bearer("vision")) as sees_both:
        assert run(watched, "boss", "drain", "0") == "device 0 is draining, with 1 context left\n"
        assert staying.ops.abs([-1.0]) == 1
        sees_both.send({"ticket": 1, "allocate": {"address": raw.A, "size": 64}}, device=0)
        assert next(sees_both.responses).lost.reason == "device 0 is draining"
        with watched.connect("speech"), watched.connect("speech"):
            assert [one["devices"] for one in status(watched, "speech")["contexts"]] == [[1], [1]]
        waiting = subprocess.Popen(
            [*MLUPOOL, "drain", "0", "--wait"],
            env=environment(watched, "boss"),
            stdout=subprocess.PIPE,
            text=True,
        )
        assert "1 context left" in waiting.stdout.readline()
    assert waiting.communicate(timeout=20)[0] == "device 0 is drained\n"

    run(watched, "boss", "drain", "1")
    assert [get(watched.http + path)[0] for path in ("/ready", "/live")] == [503, 200]
    assert raw.refusal(raw.one_shot(channel, "Abs"), {}, 20, bearer("speech"))[0] == StatusCode.UNAVAILABLE
    with raw.Context(channel, bearer("speech"), False, ordinal=1, wait_seconds=60) as in_line:
        eventually(lambda: status(watched, "speech")["line"])
        for device in "01":
            assert run(watched, "boss", "drain", device, "--undo") == f"device {device} is open\n"
        assert next(in_line.responses).HasField("welcome")
    assert get(f"{watched.http}/ready")[0] == 200
    assert [[one["device"] for one in watched.events(name)] for name in ("drain", "undrain")] == [[0, 1]] * 2


@pytest.mark.parametrize("options", [["--json"], []], ids=["json", "terminal"])
def test_watching_follows_the_pool_until_an_interrupt(watched, channel, options):
    ours, theirs = pty.openpty()
    command = [*MLUPOOL, "status", "--watch", "--address", watched.address, *options]
    env = {**os.environ, "MLUPOOL_TOKEN": token_of("boss"), "TERM": "xterm", "LINES": "40", "COLUMNS": "80"}
    shown = bytearray()

    def shows(text):
        while text.encode() not in shown:
            shown.extend(os.read(ours, 1 << 16))

    with subprocess.Popen(command, env=env, stdout=theirs, stderr=subprocess.PIPE) as watching:
        os.close(theirs)
        try:
            shows("MLU590")
            with raw.Context(channel, bearer("speech")) as context:
                shows(context.welcome.context)
        finally:
            watching.send_signal(signal.SIGINT)
        assert (watching.wait(20), watching.stderr.read()) == (0, b"")
    os.close(ours)
    if options:
        assert json.loads(shown.splitlines()[0])["contexts"] == []


def test_a_pool_that_is_not_there(watched, tmp_path):
    assert run(watched, "boss", "status", "--address", f"unix:{tmp_path}/none").startswith(
        "mlupool: cannot reach"
    )
