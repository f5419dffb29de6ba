"""How long a fresh process takes to import a client, or to get its first result."""

import sys
import time
from argparse import Namespace
from functools import partial
from statistics import median

from benchmarks import harness
from benchmarks.transport.c_programs import compiled

IMPORT_RATIO = 1.5
FIRST_RESULT_MS = 1000

_FIRST_RESULT = """
import mlupool, numpy
pool = mlupool.connect()
assert (pool.ops.abs(numpy.full(1024, -1, numpy.float32)) == 1).all()
"""


def _python(source: str) -> list[str]:
    return [sys.executable, "-c", f"{source}\nprint(flush=True)"]


def _milliseconds(command: list[str]) -> float:
    """From starting the process to its first line of output."""
    start = time.perf_counter()
    with harness.started(*command) as output:
        output.readline()
        return 1e3 * (time.perf_counter() - start)


def run(options: Namespace) -> harness.Blocks:
    programs = {
        "import grpc, numpy": _python("import grpc, numpy"),
        # Resolving `connect` counts any import that the package defers.
        "import mlupool": _python("import mlupool; mlupool.connect"),
        "embedded start to first result": _python(_FIRST_RESULT),
        "the same from C": [compiled(harness.ROOT / "examples/c/abs.c")],
    }
    jobs = {name: partial(_milliseconds, command) for name, command in programs.items()}
    harness.take_turns(jobs, 1)  # Fills the bytecode and kernel caches.
    samples = harness.take_turns(jobs, options.rounds)
    base, imported, first, _ = map(median, samples.values())
    targets = [
        "-",
        " the first row: ".join(harness.at_most(imported / base, IMPORT_RATIO)),
        f"at most {FIRST_RESULT_MS:,} ms, {harness.verdict(first <= FIRST_RESULT_MS)}",
        "-",
    ]
    rows = map(list, zip(samples, map(harness.with_range, samples.values()), targets, strict=True))
    yield "startup", harness.table(["fresh process", "time (ms)", "target"], rows)
