"""mlupool through its public APIs, against its own `mlupool serve` process."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import mlupool
from benchmarks.serving import serving
from benchmarks.transport.workloads import (
    ELEMENTS,
    INPUTS,
    ROTATION,
    SHAPES,
    Case,
    Floats,
    Shape,
    bulk,
    new_shapes,
    take,
)
from mlupool import cnrt, mluop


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


def drain(pointers: list[int]) -> Floats:
    rows = np.zeros((len(pointers), ELEMENTS), np.float32)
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

    def pipelined(count: int) -> None:
        for _ in range(count // len(rotation)):
            for desc, x, y in rotation:
                if status := mluop.mluOpAbs(handle, desc, x, desc, y):
                    check(status)
        check(cnrt.cnrtQueueSync(queue))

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
        "pipelined": [Case("C style", pipelined, lambda: drain(outputs))],
        "new-shape": [Case("C style", new_shape, lambda: drain(outputs[:1]))],
        "wait": [Case("C style", wait, lambda: drain(outputs[:1]))],
    }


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
        yield {**launches(), "4kib": [host_arrays(pool)], "64mib": [copies()]}
