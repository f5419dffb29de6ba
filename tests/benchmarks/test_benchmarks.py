"""The benchmarks that need no peer keep up with the product. Nothing here judges a time."""

import re
import subprocess
import sys
import time
from importlib import import_module

import pytest

import mlupool
from benchmarks import harness
from benchmarks.operators import targets
from benchmarks.stretching import LARGE, SMALL, sized, tenfold
from benchmarks.transport.detection.relay import relaying
from mlupool_proto.libraries import catalog
from tests.operators.table import every_operator
from tests.support.outside import ROOT, program

WITHOUT_PEERS = [
    "operators.sanitizer",
    "operators.shapes",
    "pool.load.ours",
    "pool.scaling",
    "pool.sharing",
    "transport.detection.ours",
    "transport.launches",
    "transport.startup",
    "transport.systems.bare_grpc",
    "transport.systems.kernels_alone",
    "transport.systems.mlupool_c",
    "transport.systems.mlupool_python",
    "transport.unary",
]


def benchmark(words):
    command = [sys.executable, "-m", *f"benchmarks.{words} --rounds 1".split()]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize("name", WITHOUT_PEERS)
def test_importing_one_runs_nothing(name, capsys):
    import_module(f"benchmarks.{name}")
    assert not capsys.readouterr().out


@every_operator
def test_every_operator_can_be_stretched(name):
    """If not, its example must say which of its dimensions follow from others."""
    if not (operator := catalog.find(name)).uses_float_status:
        assert sized(operator, LARGE, 0).size > LARGE / 8
        assert any(tenfold(sized(operator, SMALL, 0)))


@pytest.mark.parametrize("tls", [False, True])
@pytest.mark.parametrize("carrier", harness.CARRIERS)
def test_a_context_takes_the_path_that_its_row_names(carrier, tls):
    with harness.serving(carrier, tls=tls), mlupool.connect() as pool:
        pool.sync()
        harness.wait_for_carrier(carrier)


@pytest.mark.parametrize("carrier", [harness.DIRECT, harness.GRPC])
def test_the_relay_adds_its_delay(carrier):
    with (
        harness.serving(carrier) as server,
        relaying(server.address, 0, server.direct_port) as detour,
        mlupool.connect(detour.address) as pool,
    ):
        harness.wait_for_carrier(carrier)
        detour.delay.value, start = 0.2, time.monotonic()
        pool.sync()
        assert time.monotonic() - start > 0.2


def test_only_a_peer_near_the_speed_of_a_copy_lowers_a_target():
    assert [targets.target(True, share) for share in (0.1, 0.79, 0.8, 2)] == [2, 2, 0.9, 0.9]
    assert targets.target(False, 0.1) == 0.9


def test_each_block_has_one_place_in_the_manual():
    def found(pattern, folder, files):
        texts = (file.read_text() for file in (ROOT / folder).rglob(files))
        return sorted(name for text in texts for name in re.findall(pattern, text))

    assert found(r'yield \(?\s*"([\w -]+)",', "benchmarks", "*.py") == found(
        r"<!-- bench: (.*) -->\n", "docs", "*.md"
    )


def test_writing_a_block_changes_nothing_else(tmp_path):
    text = "Before\n<!-- bench: a -->\n{}<!-- end -->\nBetween\n<!-- bench: b -->\nkept\n<!-- end -->\n"
    (page := tmp_path / "page.md").write_text(text.format("old\n"))
    harness.write_block("a", r"new \1", tmp_path)
    assert page.read_text() == text.format("\nnew \\1\n\n")
    with pytest.raises(LookupError, match="'c'"):
        harness.write_block("c", "new", tmp_path)


def test_a_run_that_leaves_rows_out_cannot_write():
    assert "--write takes whole parts" in benchmark("transport --quick --write").stderr


def test_a_child_gives_its_result_or_its_error():
    assert harness.in_child("operator:add", 1, 2) == 3
    with pytest.raises(harness.RunFailed, match="ZeroDivisionError"):
        harness.in_child("operator:truediv", 1, 0)


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("words", "last_block"),
    [
        ("transport launches startup --quick", "startup"),
        ("operators shapes sanitizer --only abs", "sanitizer"),
        ("pool scaling sharing timing", "timing model"),
    ],
)
def test_the_parts_that_need_no_peer_run(words, last_block):
    program("cc")
    done = benchmark(words)
    assert not done.returncode, done.stderr
    assert f"<!-- bench: {last_block} -->" in done.stdout
