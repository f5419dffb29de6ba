import csv
import json
import os
import pty
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from hdrh.histogram import HdrHistogram

from mlupool.tools.load import scenario
from tests.support.commands import MLUPOOL
from tests.support.servers import eventually, is_gone
from tests.support.tenants import Configured, token_of

LOAD = [*MLUPOOL, "load"]
MIX = """
[tenants]
a = { token_env = "TOKEN_A" }
b = { token_env = "TOKEN_B" }

[[request]]
name = "common"
tenant = "a"
weight = 3
steps = [{ upload_mib = 0.5 }, { operator = "abs", set = { S = { uniform = [1, 99] } } }]

[[request]]
name = "rare"
tenant = "b"
variants = 2
steps = [{ operator = "sqrt", set = { S = 9, dtype = "float16" }, repeat = 2 }]
"""


def test_on_the_embedded_server(tmp_path, no_address):
    options = ["--rate", "200", "--duration", "3", "--json", "r.json", "--html", "r.html"]
    done = subprocess.run([*LOAD, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr + done.stdout
    assert done.stdout.startswith("detection: contexts on the embedded server (1 x MLU590)")
    assert done.stdout.endswith("Passed: no errors.\n")
    assert "Latency against throughput" in (tmp_path / "r.html").read_text()

    (stage,) = json.loads((tmp_path / "r.json").read_text())["stages"]
    assert (stage["requests"], stage["errors"], stage["offered_rate"]) == (600, 0, 200)
    assert stage["checked"] > 10 and 0 < stage["utilization"] <= 1
    assert min(stage["split_ms"].values()) > 0
    assert sum(stage["split_ms"].values()) == pytest.approx(stage["latency_ms"]["mean"])
    assert {round(interval["offered_rate"]) for interval in stage["intervals"]} == {200}
    histogram = HdrHistogram.decode(stage["hdr_histogram"])
    assert histogram.get_total_count() == 600
    assert histogram.get_value_at_percentile(99) == round(1000 * stage["latency_ms"]["p99"])


@pytest.mark.parametrize("name", sorted({*scenario.built_in()} - {"detection"}))
def test_built_in_scenario(load, server, name):
    ran = load(f"{name} --rate 20 --check 1", server)
    assert ran.status == 0, ran.output
    assert ran.stage["requests"] == ran.stage["checked"] == 6


def test_closed_loops_share_their_concurrency_among_workers(load, server, monkeypatch):
    monkeypatch.setenv("MLUPOOL_LOCAL", "0")
    ran = load("abs --set S=8 --concurrency 1,5 --workers 2 --duration 1 --csv r.csv", server)
    assert ran.status == 0, ran.output
    for stage, concurrency in zip(ran.report["stages"], (1, 5), strict=True):
        under_way = stage["offered_rate"] * stage["latency_ms"]["mean"] / 1000  # Little's law.
        assert concurrency / 2 < under_way < concurrency * 1.5
    rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
    assert [(row["load"], row["request"]) for row in rows[2:]] == [
        ("5 at a time", ""),
        ("5 at a time", "abs"),
    ]
    assert float(rows[2]["p99_ms"]) == ran.stage["latency_ms"]["p99"]


@pytest.mark.parametrize("way", ["", "--one-shot"])
def test_a_mix_runs_as_its_tenants(load, monkeypatch, way):
    Path("mix.toml").write_text(MIX)
    monkeypatch.setenv("TOKEN_A", token_of("a"))
    monkeypatch.setenv("TOKEN_B", token_of("b"))
    with Configured(tenants={"a": {}, "b": {"calls_per_second": 5}}) as pool:
        ran = load(f"mix.toml --rate 400 --duration 0.5 {way}", pool)
        monkeypatch.setenv("TOKEN_B", "stolen")
        refused = load(f"mix.toml {way}", pool)
    common, rare = ran.stage["kinds"]
    assert common["requests"] + rare["requests"] == 200 and 30 < rare["requests"] < 70
    assert common["errors"] == 0
    # Only one-shot calls have a limit on their rate.
    assert [failure["kind"] for failure in ran.stage["failures"]] == (["RESOURCE_EXHAUSTED"] if way else [])
    assert (ran.status, bool(rare["errors"])) == ((3, True) if way else (0, False))
    assert refused.status == 1 and "token" in refused.output
    assert "the-token" not in json.dumps(ran.report) + ran.output


def test_thresholds_set_the_exit_status(load, server):
    ran = load("abs --rate 50 --p50 9000 --p99 0.001 --min-throughput 99 --check 0", server)
    assert ran.status == 3
    assert [problem.split()[2] for problem in ran.report["problems"]] == ["p99", "throughput"]
    assert "Results were not checked: --check is 0." in ran.output


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("nmz", 1, "no operator is called 'nmz'; did you mean nms?"),
        ("nms --set M=3", 1, "nms: 'M' is none of its dimensions"),
        ("nms --set offset=3", 1, "offset is 3, but the rule is offset in (0, 1)"),
        ("nms --set N=2000000000", 1, "nms: "),
        ("abs --set S=[100000,100000]", 1, "the tensors pass 2048 MiB"),
        ("get_indice_pairs --set L=200000", 1, "get_indice_pairs: "),
        ("nms --set N", 1, "must be NAME=VALUE"),
        ("detection --set N=3", 1, "--set is for a single operator"),
        ("bulk-copies --one-shot", 1, "has only copies"),
        ("detection-chain --one-shot", 1, "need programs and not one-shot calls"),
        ("nms --programs --stores 2", 1, "--stores needs a step with `stored`"),
        ("nms --programs --one-shot", 2, "only one of"),
        ("absent.toml", 1, "No such file"),
        ("--html absent/r.html", 1, "No such file"),
        ("--csv report.json", 1, "must name different files"),
        ("--rate 0", 2, "--rate is '0', but must be a number"),
        ("--rate nan", 2, "--rate is 'nan'"),
        ("--rate 1,000", 2, "--rate is '1,000'"),
        ("--rate 1e12", 2, "--rate is '1e12'"),
        ("--duration inf", 2, "--duration"),
        ("--duration nan", 2, "--duration"),
        ("--rate 5 --concurrency 5", 2, "closed loop"),
        ("--burst 5", 2, "--burst needs --arrivals burst"),
        ("--find-rate", 2, "--find-rate needs"),
    ],
)
def test_bad_input_names_its_cause(load, server, line, status, cause):
    ran = load(line, server)
    assert (ran.status, ran.report) == (status, None)
    assert cause in ran.output


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_shows_progress_and_an_interrupt_keeps_the_results(server, tmp_path, number):
    ours, theirs = pty.openpty()
    options = ["abs", "--duration=100", "--warm-up=0", "--check=0", "--json=r.json"]
    environment = {**os.environ, **server.environment(), "TERM": "xterm"}
    with subprocess.Popen([*LOAD, *options], cwd=tmp_path, env=environment, stderr=theirs) as process:
        try:
            os.close(theirs)
            screen = b""
            while screen.count(b"done/s") < 2:
                screen += os.read(ours, 4096)
            children = psutil.Process(process.pid).children()
        finally:
            process.send_signal(number)
        with suppress(OSError):
            while os.read(ours, 4096):
                pass
    os.close(ours)
    assert process.returncode == 130
    (stage,) = json.loads((tmp_path / "r.json").read_text())["stages"]
    assert stage["requests"] > 0 and stage["seconds"] < 100
    eventually(lambda: all(map(is_gone, children)))
