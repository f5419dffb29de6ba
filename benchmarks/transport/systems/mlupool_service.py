"""mlupool through its public APIs, against its own `mlupool serve` process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

import mlupool
from benchmarks.serving import serving
from benchmarks.sweep.c_style import Caller, Python
from benchmarks.sweep.jobs import Job
from benchmarks.transport.workloads import (
    ELEMENTS,
    INPUTS,
    MIB_ELEMENTS,
    PAIRS,
    ROTATION,
    SHAPES,
    Case,
    Floats,
    Shape,
    bulk,
    new_shapes,
    runner_jobs,
    take,
)
from mlupool import cnrt, mluop
from mlupool_proto.types import dtypes


def check(status: int) -> None:
    if status:
        raise RuntimeError(f"a call returned {status!r}")


def created(reply: tuple[int, Any]) -> Any:
    check(reply[0])
    return reply[1]


def describe(shape: Shape) -> Any:
    desc = created(mluop.mluOpCreateTensorDescriptor())
    layout, dtype = mluop.MLUOP_LAYOUT_ARRAY, mluop.MLUOP_DTYPE_FLOAT
    check(mluop.mluOpSetTensorDescriptor(desc, layout, dtype, len(shape), shape))
    return desc


def upload(array: Floats) -> int:
    pointer: int = created(cnrt.cnrtMalloc(array.nbytes))
    check(cnrt.cnrtMemcpy(pointer, array, array.nbytes, cnrt.cnrtMemcpyHostToDev))
    return pointer


def drain(pointers: list[int], elements: int = ELEMENTS, dtype: Any = np.float32) -> Floats:
    rows = np.zeros((len(pointers), elements), dtype)
    for row, pointer in zip(rows, pointers, strict=True):
        check(cnrt.cnrtMemcpy(row, pointer, row.nbytes, cnrt.cnrtMemcpyDevToHost))
        check(cnrt.cnrtMemset(pointer, 0, row.nbytes))
    return rows


def launches() -> dict[str, list[Case]]:
    queue, handle = created(cnrt.cnrtQueueCreate()), created(mluop.mluOpCreate())
    check(mluop.mluOpSetQueue(handle, queue))
    inputs = [upload(row) for row in INPUTS]
    outputs = [upload(np.zeros_like(row)) for row in INPUTS]
    descs = [describe(shape) for shape in SHAPES]
    rotation = [(descs[shape], inputs[buffer], outputs[buffer]) for buffer, shape in ROTATION]
    changing = describe(SHAPES[0])
    large = describe((MIB_ELEMENTS,))
    large_x, large_y = upload(np.resize(INPUTS, MIB_ELEMENTS)), upload(np.zeros(MIB_ELEMENTS, np.float32))
    # Each of 100 inputs with each of 120 outputs, so that the bytes fit the CPU's cache as in the plain loop.
    # The last pass pairs them in order.
    targets = outputs + [upload(INPUTS[0]) for _ in range(PAIRS // len(inputs) - len(outputs))]
    pairs = [
        (descs[index % len(descs)], inputs[(index + shift) % len(inputs)], y)
        for shift in reversed(range(len(inputs)))
        for index, y in enumerate(targets)
    ]
    pairs_in_shapes = [(desc, x, y) for desc in descs for _, x, y in pairs]

    def pipelined(turns: list[tuple[Any, int, int]], between: Callable[[], None], count: int) -> None:
        for _ in range(count // len(turns)):
            for desc, x, y in turns:
                if status := mluop.mluOpAbs(handle, desc, x, desc, y):
                    check(status)
            between()
        check(cnrt.cnrtQueueSync(queue))

    def malloc_and_free() -> None:
        check(cnrt.cnrtFree(created(cnrt.cnrtMalloc(4 * ELEMENTS))))

    def large_launch() -> None:
        check(mluop.mluOpAbs(handle, large, large_x, large, large_y))

    def drain_both() -> Floats:
        return np.append(drain(outputs), drain([large_y], MIB_ELEMENTS))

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
        "pipelined": [Case("C style", partial(pipelined, rotation, lambda: None), lambda: drain(outputs))],
        "malloc": [Case("C style", partial(pipelined, rotation, malloc_and_free), lambda: drain(outputs))],
        "large": [Case("C style", partial(pipelined, rotation, large_launch), drain_both)],
        "pairs": [Case("C style", partial(pipelined, pairs, lambda: None), lambda: drain(outputs))],
        "pairs-shapes": [
            Case("C style", partial(pipelined, pairs_in_shapes, lambda: None), lambda: drain(outputs))
        ],
        "new-shape": [Case("C style", new_shape, lambda: drain(outputs[:1]))],
        "wait": [Case("C style", wait, lambda: drain(outputs[:1]))],
    }


def through_runner(job: Job) -> Case:
    caller = Caller(Python())
    scope = caller.place(job)
    *_, launch, sync = caller.calls(job, scope)
    name, spec = next(item for item in job.call.specs.items() if item[0] not in job.arrays)
    collect = partial(drain, [scope[f"{name}_ptr"]], spec.count, dtypes.to_numpy(spec.dtype))
    collect()

    def run(count: int) -> None:
        for _ in range(count):
            check(launch())
            check(sync())

    return Case("C style", run, collect)


def device_arrays(pool: Any) -> Case:
    arrays = [pool.to_device(row.reshape(SHAPES[index % len(SHAPES)])) for index, row in enumerate(INPUTS)]
    last = {}

    def run(count: int) -> None:
        for _ in range(count // len(arrays)):
            for x in arrays:
                y = pool.ops.abs(x)
        pool.sync()
        last["y"] = y

    return Case("NumPy style", run, lambda: last.pop("y").numpy())


def host_arrays(pool: Any) -> Case:
    x = INPUTS[0]
    last: dict[str, Floats] = {}

    def run(count: int) -> None:
        for _ in range(count):
            last["y"] = pool.ops.abs(x)

    return Case("NumPy style", run, lambda: last.pop("y"))


def copies() -> Case:
    source, target = bulk(), np.zeros_like(bulk())
    pointer = upload(target)

    def run(count: int) -> None:
        for _ in range(count):
            check(cnrt.cnrtMemcpy(pointer, source, source.nbytes, cnrt.cnrtMemcpyHostToDev))
            check(cnrt.cnrtMemcpy(target, pointer, source.nbytes, cnrt.cnrtMemcpyDevToHost))

    def collect() -> Floats:
        check(cnrt.cnrtMemset(pointer, 0, target.nbytes))
        return take(target)

    return Case("C style", run, collect)


@contextmanager
def connect(carrier: str) -> Iterator[dict[str, list[Case]]]:
    with serving(carrier), mlupool.connect() as pool:
        yield {
            **launches(),
            **{key: [through_runner(job)] for key, job in runner_jobs().items()},
            "arrays": [device_arrays(pool)],
            "4kib": [host_arrays(pool)],
            "64mib": [copies()],
        }
