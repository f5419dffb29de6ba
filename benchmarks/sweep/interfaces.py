"""The ways to run a job and wait for it. Each yields what makes a job ready, or gives None if it lacks the operator."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import Enum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import mlupool
from benchmarks.sweep.c_style import Call, Caller, Python
from benchmarks.sweep.jobs import Job
from mlupool.tools.load.sessions.one_shots import Encoded
from mlupool.tools.load.steps import Launch
from mlupool.tools.operator_names import dashed
from mlupool.transport.channels import Target
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.libraries import MLUOP
from tests.support.servers import disconnect_runtime

Ready = Callable[[Job], Call | None]


def method(pool: mlupool.Pool, job: Job, place: Callable[[np.ndarray], Any]) -> Call:
    inputs = array_form(job.operator).gather({name: place(array) for name, array in job.arrays.items()})
    return partial(pool.operator(job.operator.full_name), **inputs, **job.example.settings)


@contextmanager
def numpy_api() -> Iterator[Ready]:
    """Host arrays in, and host arrays out."""
    with mlupool.connect() as pool:
        yield partial(method, pool, place=np.asarray)


@contextmanager
def in_contexts(count: int) -> Iterator[Ready]:
    """The NumPy API on device arrays. Every context launches, and then each is waited for."""
    with ExitStack() as stack:
        pools = [stack.enter_context(mlupool.connect()) for _ in range(count)]

        def ready(job: Job) -> Call:
            launches = [method(pool, job, pool.to_device) for pool in pools]
            return lambda: [call() for call in (*launches, *(pool.sync for pool in pools))]

        yield ready


@contextmanager
def c_style(api: Any) -> Iterator[Ready]:
    """On device pointers, through `Python` or the tests' `Libraries`."""

    def run(calls: list[Call]) -> None:
        for call in calls:
            if failed(reply := call()):
                raise RuntimeError(f"a call gave {reply}: {mlupool.last_error()}")

    def ready(job: Job) -> Call | None:
        if isinstance(api, Python) or job.operator.library.name == MLUOP:
            return partial(run, caller.calls(job, caller.place(job)))
        return None

    try:
        caller = Caller(api)
        yield ready
    finally:
        disconnect_runtime()


def failed(reply: Any) -> bool:
    status = reply[0] if type(reply) is tuple and isinstance(reply[0], Enum) else reply
    return isinstance(status, int) and status != 0


@contextmanager
def one_shot() -> Iterator[Ready]:
    """The request is encoded beforehand, as the language that sends it may be any."""

    def run(rpc: Callable[[bytes], Any], request: bytes) -> None:
        if (response := rpc(request)).status:
            raise RuntimeError(response.reason)

    def ready(job: Job) -> Call:
        call = Encoded(Launch(job.example, job.arrays, None))
        return partial(run, channel.unary_unary(call.method.decode(), None, call.parse), call.request)

    with Target.from_environment().channel() as channel:
        yield ready


@contextmanager
def command_line() -> Iterator[Ready]:
    def ready(job: Job) -> Call:
        command = [sys.executable, "-m", "mlupool", *run_arguments(job, Path(folder))]
        return partial(subprocess.run, command, check=True)

    with TemporaryDirectory() as folder:
        yield ready


def run_arguments(job: Job, folder: Path) -> list[str]:
    """Saves the inputs in the folder, and gives the words of a `mlupool run` that writes out.npz there."""
    options = [_option(dashed(name), value) for name, value in job.example.settings.items()]
    for index, (key, array) in enumerate(job.arrays.items()):
        # NumPy's files lack bfloat16, and float32 holds it exactly.
        np.save(
            file := folder / f"{index}.npy", array.astype(np.float32) if array.dtype.kind == "V" else array
        )
        options.append(f"--{dashed(key.partition('[')[0])}={file}")
    return ["run", job.operator.full_name, f"-o{folder}/out.npz", *options]


def _option(flag: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f"--{flag}={getattr(value, 'name', None) or ','.join(map(str, np.ravel(value)))}"
