"""What a server logs, in which form, and at what rate."""

import json
import os
import pty
import re
import subprocess
import sys
from datetime import datetime

import pytest

import mlupool
from tests.support import long_kernels, raw
from tests.support.scraping import Scrape
from tests.support.servers import SERVE, eventually
from tests.support.tenants import Configured, bearer, token_of

QUICK = (*SERVE, "--listen", "127.0.0.1:0", "--no-warm-up")

CHILD = """
import warnings
from mlupool_devices.ipc import processes
processes.child_arguments()
warnings.warn("a kernel\\x1b[2J warns")
raise RuntimeError("a bug")
"""
PARENT = """
import sys
from mlupool_devices import logs
from mlupool_devices.ipc import processes
logs.start(sys.argv[1])
processes.spawn("child").wait()
"""


def test_a_servers_life_in_json():
    with Configured(tenants={"a": {}}, lease_seconds=0.01) as server, raw.channel_to(server) as channel:
        with raw.Context(channel, bearer("a"), resumable=True) as context:
            context.do(allocate={"address": raw.A, "size": 64})
        eventually(lambda: server.events("context_ended"))
        server.reload()
        server.device().kill()
        eventually(lambda: server.events("device_lost"))
        server.process.terminate()
        server.process.wait(20)
        log = server.log()
    records = {record["event"]: record for record in map(json.loads, log.splitlines())}
    assert " ".join(records) == "start context_opened context_ended reload device_lost drain_server stop"
    assert all(datetime.fromisoformat(one["time"]).tzinfo and one["message"] for one in records.values())
    ended, lost = records["context_ended"], records["device_lost"]
    assert (ended["tenant"], ended["context"], ended["cause"]) == ("a", context.welcome.context, "lease")
    assert (lost["level"], lost["device"]) == ("ERROR", 0)
    assert token_of("a") not in log and context.welcome.secret.hex() not in log


def test_a_device_logs_a_kernel_that_it_stops():
    with Configured(tenants={"a": {}}, time_limit=0.5) as server, server.connect("a") as pool:
        with pytest.raises(mlupool.Fault, match="time limit"):
            pool.ops.roi_align_forward(long_kernels.MAP, long_kernels.BOX, **long_kernels.ENDLESS)
        (record,) = server.events("runner_lost")
        assert record["pid"] == server.device().pid and "time limit" in record["message"]


def test_a_flood_of_refusals_is_counted_in_full_and_logged_in_part(watched):
    before, lines = Scrape(watched)("refusals_total"), len(watched.events("refused"))
    with raw.channel_to(watched) as channel:
        for _ in range(500):
            raw.refusal(raw.one_shot(channel, "Abs"), {}, 20, bearer("nobody"))
        raw.refusal(lambda: raw.Context(channel, bearer("boss"), ordinal=9))
    *flood, other = watched.events("refused")[lines:]
    assert Scrape(watched)("refusals_total") == before + 501
    assert 0 < len(flood) < 25 and "127.0.0.1" in flood[0]["peer"] and "the-token-of" not in watched.log()
    assert (other["tenant"], other["reason"]) == ("boss", "bad_request")


def test_a_terminal_gets_sentences():
    ours, theirs = pty.openpty()
    with (
        subprocess.Popen(QUICK, stdout=subprocess.DEVNULL, stderr=theirs) as server,
        os.fdopen(ours) as terminal,
    ):
        os.close(theirs)
        try:
            assert re.fullmatch(r"[-\d]+ [:,\d]+ INFO +serving on 127.0.0.1:\d+\n", terminal.readline())
        finally:
            server.terminate()


def test_a_log_that_nobody_reads_holds_nobody_up():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pipesize": 4096, "text": True}
    with subprocess.Popen([*QUICK, "--log-format", "text"], **pipes) as server:
        try:
            server.address = server.stdout.readline().split()[-1]
            with raw.channel_to(server) as channel:
                for _ in range(100):
                    raw.Context(channel).finish()
            os.read(server.stderr.fileno(), 1 << 20)
        finally:
            server.terminate()
        assert re.search(r"draining \(after \d+ lines that were lost", server.stderr.read())


@pytest.mark.parametrize("style", ["json", "text"])
def test_a_child_process_logs_as_its_parent_does(style, tmp_path):
    (tmp_path / "child.py").write_text(CHILD)
    env = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    log = subprocess.run(
        [sys.executable, "-c", PARENT, style], env=env, capture_output=True, text=True
    ).stderr
    assert "\x1b" not in log
    if style == "json":
        warning, failure = map(json.loads, log.splitlines())
        assert (warning["level"], failure["level"]) == ("WARNING", "CRITICAL")
        assert failure["traceback"].endswith("RuntimeError: a bug")
    else:
        assert re.search(r"(?s)WARNING .* warns.*CRITICAL the process failed\nTraceback.*a bug", log)
