"""What recording, tracing, replays and case files cost: `python -m benchmarks.recording`."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import mlupool
from benchmarks.tables import table
from mlupool import cnrt, mluop
from mlupool.cli.demo import ok
from mlupool.tools.replay import script

TURNS, ROUNDS = 2, 3
LAUNCHES, ROUND_TRIPS, COPY_BYTES, VALUES = 30_000, 1000, 64 << 20, 1_000_000

WAYS = {
    "off": {},
    "recorded": {"MLUPOOL_RECORD": "run.rec"},
    "without data": {"MLUPOOL_RECORD": "bare.rec", "MLUPOOL_RECORD_DATA": "0"},
    "traced": {"MLUPOOL_TRACE": "trace.json"},
}


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def program() -> dict[str, float]:
    handle, desc = ok(mluop.mluOpCreate()), ok(mluop.mluOpCreateTensorDescriptor())
    ok(mluop.mluOpSetTensorDescriptor(desc, mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT, 1, [16]))
    pointer, host = ok(cnrt.cnrtMalloc(COPY_BYTES)), np.ones(COPY_BYTES, np.uint8)

    def launches(count: int) -> None:
        for _ in range(count):
            mluop.mluOpAbs(handle, desc, pointer, desc, pointer)
        ok(cnrt.cnrtQueueSync(None))

    def copies() -> None:
        ok(cnrt.cnrtMemcpy(pointer, host, COPY_BYTES, cnrt.cnrtMemcpyHostToDev))
        ok(cnrt.cnrtMemcpy(host, pointer, COPY_BYTES, cnrt.cnrtMemcpyDevToHost))

    steps: dict[str, tuple[Callable[[], object], float]] = {
        "a pipelined launch, µs": (lambda: launches(LAUNCHES), 1e6 / LAUNCHES),
        "a launch and its wait, µs": (lambda: [launches(1) for _ in range(ROUND_TRIPS)], 1e6 / ROUND_TRIPS),
        "64 MiB up and down, ms": (copies, 1e3),
    }
    return {name: scale * min(seconds(work) for _ in range(ROUNDS)) for name, (work, scale) in steps.items()}


def run(folder: str, *arguments: str, **variables: str) -> bytes:
    path = os.pathsep.join([str(Path(__file__).parents[1]), *sys.path])
    environment = os.environ | variables | {"PYTHONPATH": path}
    return subprocess.check_output([sys.executable, "-m", *arguments], cwd=folder, env=environment)


def replay_seconds(folder: str, *options: str) -> float:
    run(folder, "mlupool", "replay", *options, "--json", "report.json")
    return float(json.loads(Path(folder, "report.json").read_text())["stages"][0]["seconds"])


def cases(folder: str) -> list[list[str]]:
    rows, x = [], np.random.default_rng(0).standard_normal(VALUES, np.float32)
    with mlupool.connect() as pool:
        pool.ops.abs(x)
        for name, dump, in_files in (
            ("decimal", "1", "0"),
            ("hexadecimal", "2", "0"),
            ("side files", "1", "1"),
        ):
            variables = {"DIR": f"{folder}/{name}", "DUMP_DATA": dump, "DUMP_DATA_FILE": in_files}
            os.environ |= {f"MLUOP_GEN_CASE_{key}": value for key, value in variables.items()}
            mluop.mluOpSetGenCaseMode(2)
            writing = seconds(lambda: pool.ops.abs(x))
            running = seconds(lambda name=name: run(folder, "mlupool", "replay", name))
            rows.append([name, f"{writing:.2f}", f"{running:.2f}"])
    return rows


def main() -> None:
    with TemporaryDirectory() as folder:
        turns = [
            [json.loads(run(folder, __spec__.name, "program", **variables)) for variables in WAYS.values()]
            for _ in range(TURNS)
        ]
        rows = [
            [name, *(f"{min(turn[name] for turn in way):.3g}" for way in zip(*turns, strict=True))]
            for name in turns[0][0]
        ]
        print(table(["", *WAYS], rows))
        recorded = script.survey(Path(folder, "run.rec")).seconds
        replayed = replay_seconds(folder, "run.rec", "--check")
        print(f"The recorded program took {recorded:.1f} s, and its checked replay {replayed:.1f} s.")
        print(
            table(
                ["a million floats as", "capture, s", "`mlupool replay` from start to exit, s"], cases(folder)
            )
        )


if __name__ == "__main__":
    print(json.dumps(program())) if sys.argv[1:] == ["program"] else main()
