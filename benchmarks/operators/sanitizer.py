"""C-style steps at models' sizes, in programs with the sanitizer off and on."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median
from typing import Any

import numpy as np

from benchmarks import harness
from mlupool import cnrt, mluop
from mlupool_proto.types import dtypes
from tests.support import c_style
from tests.support.c_style import ok

REPEATS, MOST_SLOWDOWN = 15, 2

random = np.random.default_rng(0)
cleanup = ExitStack()
"""Frees everything, or the sanitizer would report leaks."""


def allocate(size: int) -> int:
    cleanup.callback(cnrt.cnrtFree, pointer := ok(cnrt.cnrtMalloc(size)))
    return pointer


def tensor(array: np.ndarray, layout: int = mluop.MLUOP_LAYOUT_ARRAY) -> tuple[Any, int]:
    desc, pointer = c_style.tensor(array, layout)
    cleanup.callback(mluop.mluOpDestroyTensorDescriptor, desc)
    cleanup.callback(cnrt.cnrtFree, pointer)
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
    handle, queue = c_style.handle_and_queue()
    cleanup.callback(cnrt.cnrtQueueDestroy, queue)
    cleanup.callback(mluop.mluOpDestroy, handle)

    def timed(step: Callable[[], object]) -> float:
        start = time.perf_counter()
        ok(step())
        ok(cnrt.cnrtQueueSync(queue))
        return 1e3 * (time.perf_counter() - start)

    with cleanup:
        return {name: median(timed(step) for _ in range(REPEATS)) for name, step in steps(handle, queue)}


def run(options: Namespace) -> harness.Blocks:
    programs = {
        setting: partial(harness.in_child, f"{__name__}:measure", env={"MLUPOOL_SANITIZE": setting})
        for setting in "01"
    }
    turns, rows = harness.take_turns(programs, options.rounds), []
    for name in turns["0"][0]:
        off, on = (median(turn[name] for turn in side) for side in turns.values())
        slowdown, target = harness.at_most(on / off, MOST_SLOWDOWN)
        rows.append(
            [name, f"{off:.2f}", f"{on:.2f}", slowdown, "-" if name.startswith("no model") else target]
        )
    yield "sanitizer", harness.table(["step", "off (ms)", "on (ms)", "slowdown", "target"], rows)
