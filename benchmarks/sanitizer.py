"""Times C-style steps at models' sizes, in programs with the sanitizer off and on: `python -m benchmarks.sanitizer`."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from statistics import median
from typing import Any

import numpy as np

from benchmarks.tables import table, verdict
from mlupool import cnrt, mluop
from mlupool.cli.demo import ok
from mlupool_proto.types import dtypes

ROUNDS, REPEATS, LIMIT = 3, 15, 2

random = np.random.default_rng(0)
cleanup = ExitStack()


def allocate(size: int) -> int:
    cleanup.callback(cnrt.cnrtFree, pointer := ok(cnrt.cnrtMalloc(size)))
    return pointer


def tensor(array: np.ndarray, layout: int = mluop.MLUOP_LAYOUT_ARRAY) -> tuple[Any, int]:
    desc, pointer = ok(mluop.mluOpCreateTensorDescriptor()), allocate(array.nbytes)
    cleanup.callback(mluop.mluOpDestroyTensorDescriptor, desc)
    dtype = dtypes.from_numpy(array.dtype)
    ok(mluop.mluOpSetTensorDescriptor(desc, layout, dtype, array.ndim, array.shape))
    ok(cnrt.cnrtMemcpy(pointer, array, array.nbytes, cnrt.cnrtMemcpyHostToDev))
    return desc, pointer


def floats(*shape: int) -> np.ndarray:
    return 1 + random.random(shape, np.float32)


def boxes(count: int) -> np.ndarray:
    corners = 350 * floats(count, 2) - 350
    return np.hstack([corners, corners + 100 * floats(count, 2)])


def steps(handle: Any, queue: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    activations = floats(8, 256, 56, 56)
    x, y, z = (tensor(activations) for _ in range(3))
    yield "Abs, ResNet-50's 8 x 256 x 56 x 56", lambda: mluop.mluOpAbs(handle, *x, *z)
    yield "Abs in place, the same", lambda: mluop.mluOpAbs(handle, *z, *z)
    yield "Div, the same", lambda: mluop.mluOpDiv(handle, mluop.MLUOP_COMPUTATION_FAST, *x, *y, *z)
    upload = (x[1], activations, activations.nbytes, queue, cnrt.cnrtMemcpyHostToDev)
    yield "queued upload, the same", lambda: cnrt.cnrtMemcpyAsync(*upload)

    align = ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    cleanup.callback(mluop.mluOpDestroyRoiAlignForwardDescriptor, align)
    ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(align, 7, 7, 2, 0.25, 1, True))
    maps = tensor(floats(1, 200, 272, 256), mluop.MLUOP_LAYOUT_NHWC)
    rois = tensor(np.insert(boxes(1000), 0, 0, axis=1))
    pooled = tensor(floats(1000, 7, 7, 256), mluop.MLUOP_LAYOUT_NHWC)
    pooling = (handle, align, *maps, *rois, *pooled, None, None, None, None)
    yield "RoiAlign, Mask R-CNN's 1,000 regions", lambda: mluop.mluOpRoiAlignForward_v2(*pooling)

    nms = ok(mluop.mluOpCreateNmsDescriptor())
    cleanup.callback(mluop.mluOpDestroyNmsDescriptor, nms)
    ok(mluop.mluOpSetNmsDescriptor(nms, 0, 0, 0, 0, 0.7, 0.0, 2000, 0.0, 0.0, 0, False))
    proposals, scores, kept = tensor(boxes(12000)), tensor(floats(12000)), tensor(np.zeros(2000, np.int32))
    size = ok(mluop.mluOpGetNmsWorkspaceSize(handle, proposals[0], scores[0]))
    suppression = (handle, nms, *proposals, *scores, allocate(size), size, *kept, allocate(4))
    yield "NMS, Faster R-CNN's 12,000 proposals", lambda: mluop.mluOpNms(*suppression)

    adam = ok(mluop.mluOpCreateAdamWDescriptor())
    cleanup.callback(mluop.mluOpDestroyAdamWDescriptor, adam)
    weights = floats(4096, 1024)
    gradient = tensor(weights.astype(dtypes.to_numpy(dtypes.BFLOAT16)))
    state = (*tensor(weights), None, None, *tensor(weights), *tensor(weights), *gradient)
    update = (handle, adam, *state, 1e-3, 0.9, 0.999, 1.0, 1.0, 1e-8)
    yield "AdamW, BERT's 4,096 x 1,024", lambda: mluop.mluOpAdamW(*update)

    tiny = tensor(floats(1024)) + tensor(floats(1024))
    yield "no model: 1,000 Abs of 1,024", lambda: max(mluop.mluOpAbs(handle, *tiny) for _ in range(1000))


def measure() -> dict[str, float]:
    """The median milliseconds of each step and its sync."""
    queue, handle = ok(cnrt.cnrtQueueCreate()), ok(mluop.mluOpCreate())
    cleanup.callback(cnrt.cnrtQueueDestroy, queue)
    cleanup.callback(mluop.mluOpDestroy, handle)
    ok(mluop.mluOpSetQueue(handle, queue))

    def timed(step: Callable[[], object]) -> float:
        start = time.perf_counter()
        ok(step())
        ok(cnrt.cnrtQueueSync(queue))
        return 1e3 * (time.perf_counter() - start)

    with cleanup:
        return {name: median(timed(step) for _ in range(REPEATS)) for name, step in steps(handle, queue)}


def in_a_program(sanitize: str) -> dict[str, float]:
    command, environment = [sys.executable, "-m", __spec__.name, "once"], {"MLUPOOL_SANITIZE": sanitize}
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def main() -> None:
    rounds = [(in_a_program("0"), in_a_program("1")) for _ in range(ROUNDS)]
    rows = []
    for name in rounds[0][0]:
        off, on = (min(times[name] for times in side) for side in zip(*rounds, strict=True))
        judged = "-" if name.startswith("no model") else verdict(on <= LIMIT * off)
        rows.append([name, f"{off:.2f}", f"{on:.2f}", f"{on / off:.2f}x", judged])
    print(table(["step", "off (ms)", "on (ms)", "slowdown", f"at most {LIMIT}x"], rows))


if __name__ == "__main__":
    print(json.dumps(measure())) if sys.argv[1:] == ["once"] else main()
