"""mlupool through its public Python APIs, against a `mlupool serve` process of its own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

import mlupool
from benchmarks.harness import serving, wait_for_carrier
from benchmarks.stretching import Job
from benchmarks.transport.workloads import (
    ELEMENTS,
    INPUTS,
    MIB_ELEMENTS,
    PAIRS,
    ROTATION,
    SHAPES,
    Case,
    Floats,
    bulk,
    new_shapes,
    runner_jobs,
    take,
)
from mlupool import cnrt, mluop
from mlupool_proto.types import dtypes
from tests.support.c_style import describe, download, handle_and_queue, ok, tensor, upload
from tests.support.callers import Caller, Python


def check(status: int) -> None:
    """For timed loops, as it costs less than `ok`."""
    if status:
        ok(status)


def drain(pointers: list[int], elements: int = ELEMENTS, dtype: Any = np.float32) -> Floats:
    """Downloads the buffers, and clears them."""
    rows = np.stack([download(pointer, elements, dtype) for pointer in pointers])
    for pointer in pointers:
        ok(cnrt.cnrtMemset(pointer, 0, rows[0].nbytes))
    return rows


def launches() -> dict[str, Case]:
    handle, queue = handle_and_queue()
    descs, changing = list(map(describe, SHAPES)), describe(SHAPES[0])
    inputs = list(map(upload, INPUTS))
    # Each of 100 inputs goes with each of 120 outputs, so the bytes fit the CPU's cache as in the plain loop.
    outputs = [upload(np.zeros(ELEMENTS, np.float32)) for _ in range(PAIRS // len(inputs))]
    large_x, large_y = tensor(np.resize(INPUTS, MIB_ELEMENTS)), tensor(np.zeros(MIB_ELEMENTS, np.float32))
    rotation = [(descs[shape], inputs[buffer], outputs[buffer]) for buffer, shape in ROTATION]
    # The shifts end with 0, so that each output ends up with the same values as in the plain loop.
    pairs = [
        (descs[index % len(descs)], inputs[(index + shift) % len(inputs)], y)
        for shift in reversed(range(len(inputs)))
        for index, y in enumerate(outputs)
    ]
    drain_all, drain_first = partial(drain, outputs[: len(inputs)]), partial(drain, outputs[:1])

    def loop(
        turns: list[tuple[Any, int, int]],
        between: Callable[[], object] = lambda: None,
        collect: Callable[[], Floats] = drain_all,
    ) -> Case:
        def run(count: int) -> None:
            for _ in range(count // len(turns)):
                for desc, x, y in turns:
                    if status := mluop.mluOpAbs(handle, desc, x, desc, y):
                        ok(status)
                between()
            check(cnrt.cnrtQueueSync(queue))

        return Case("C style", run, collect)

    def new_shape(count: int) -> None:
        layout, dtype = mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT
        for shape in new_shapes(count):
            check(mluop.mluOpSetTensorDescriptor(changing, layout, dtype, len(shape), shape))
            check(mluop.mluOpAbs(handle, changing, inputs[0], changing, outputs[0]))
        check(cnrt.cnrtQueueSync(queue))

    def wait(count: int) -> None:
        desc, x, y = rotation[0]
        for _ in range(count):
            check(mluop.mluOpAbs(handle, desc, x, desc, y))
            check(cnrt.cnrtQueueSync(queue))

    return {
        "pipelined": loop(rotation),
        "malloc": loop(rotation, lambda: ok(cnrt.cnrtFree(ok(cnrt.cnrtMalloc(4 * ELEMENTS))))),
        "large": loop(
            rotation,
            lambda: ok(mluop.mluOpAbs(handle, *large_x, *large_y)),
            lambda: np.append(drain_all(), drain([large_y[1]], MIB_ELEMENTS)),
        ),
        "pairs": loop(pairs),
        "pairs-shapes": loop([(desc, x, y) for desc in descs for _, x, y in pairs]),
        "new-shape": Case("C style", new_shape, drain_first),
        "wait": Case("C style", wait, drain_first),
    }


def through_runner(job: Job) -> Case:
    caller = Caller(Python())
    scope = caller.place(job)
    *_, launch, sync = caller.calls(job, scope)
    name, spec = next(item for item in job.call.specs.items() if item[0] not in job.arrays)
    collect = partial(drain, [scope[f"{name}_ptr"]], spec.count, dtypes.to_numpy(spec.dtype))
    collect()  # NMS writes only a part of its output, and the check expects zeros in the rest.

    def run(count: int) -> None:
        for _ in range(count):
            check(launch())
            check(sync())

    return Case("C style", run, collect)


def device_arrays(pool: mlupool.Pool) -> Case:
    arrays = [pool.to_device(row.reshape(SHAPES[index % len(SHAPES)])) for index, row in enumerate(INPUTS)]
    last = {}

    def run(count: int) -> None:
        for _ in range(count // len(arrays)):
            for x in arrays:
                y = pool.ops.abs(x)
        pool.sync()
        last["y"] = y

    return Case("NumPy API", run, lambda: last.pop("y").numpy())


def host_arrays(pool: mlupool.Pool) -> Case:
    x, last = INPUTS[0], {}

    def run(count: int) -> None:
        for _ in range(count):
            last["y"] = pool.ops.abs(x)

    return Case("NumPy API", run, lambda: last.pop("y"))


def copies() -> Case:
    source, target = bulk(), np.zeros_like(bulk())
    pointer = upload(target)

    def run(count: int) -> None:
        for _ in range(count):
            check(cnrt.cnrtMemcpy(pointer, source, source.nbytes, cnrt.cnrtMemcpyHostToDev))
            check(cnrt.cnrtMemcpy(target, pointer, source.nbytes, cnrt.cnrtMemcpyDevToHost))

    def collect() -> Floats:
        ok(cnrt.cnrtMemset(pointer, 0, target.nbytes))
        return take(target)

    return Case("C style", run, collect)


@contextmanager
def connect(carrier: str, tls: bool = False) -> Iterator[dict[str, list[Case]]]:
    with serving(carrier, tls=tls), mlupool.connect() as pool:
        cases = launches() | {key: through_runner(job) for key, job in runner_jobs().items()}
        cases |= {"arrays": device_arrays(pool), "4kib": host_arrays(pool), "64mib": copies()}
        wait_for_carrier(carrier)
        yield {key: [case] for key, case in cases.items()}
        wait_for_carrier(carrier)  # The figures are void if a context fell back to gRPC.
