"""mlupool from a C program that links its libraries, against a `mlupool serve` process on the same host."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import SAME_HOST, serving
from benchmarks.transport.c_programs import compiled
from benchmarks.transport.workloads import ELEMENTS, INPUTS, ROTATION, SHAPES, Case, Floats

PIPELINED, WAIT, COLLECT = range(3)
SIZES = {"BUFFERS": len(INPUTS), "ELEMENTS": ELEMENTS, "SHAPES": len(SHAPES), "TURNS": len(ROTATION)}


@contextmanager
def connect() -> Iterator[dict[str, list[Case]]]:
    path = compiled(
        Path(__file__).with_name("launches.c"), *(f"-D{name}={size}" for name, size in SIZES.items())
    )
    with serving(SAME_HOST), subprocess.Popen(path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        requests, replies = program.stdin, program.stdout
        assert requests and replies

        def ask(request: int, count: int, size: int = 0) -> bytes:
            requests.write(np.int32([request, count]).tobytes())
            requests.flush()
            if len(reply := replies.read(size + 1)) <= size:
                raise RuntimeError("the C program failed")
            return reply[:size]

        def collect(rows: int) -> Floats:
            return np.frombuffer(ask(COLLECT, rows, INPUTS[:rows].nbytes), np.float32)

        requests.write(INPUTS.tobytes() + np.int32([*SHAPES, *ROTATION]).tobytes())
        yield {
            "pipelined": [Case("C", partial(ask, PIPELINED), partial(collect, len(INPUTS)))],
            "wait": [Case("C", partial(ask, WAIT), partial(collect, 1))],
        }
