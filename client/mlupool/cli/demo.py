"""`mlupool demo`: the post-processing of a detector, through both Python APIs."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import mlupool
from mlupool import cnrt, mluop
from mlupool.errors import CommandError
from mlupool.variables import pool_name

Floats = NDArray[np.float32]

_OBJECTS, _PROPOSALS, _IMAGE, _STRIDE, _CHANNELS = 20, 2000, 800, 16, 64
_IOU, _KEEP, _BINS, _SAMPLES = 0.3, 100, 7, 2


class Frame(NamedTuple):
    boxes: Floats
    scores: Floats
    features: Floats


class Detections(NamedTuple):
    kept: NDArray[np.int32]
    pooled: Floats


def make_frame() -> Frame:
    """Noisy proposals around a few objects, and a feature map."""
    random = np.random.default_rng(0)
    corners = random.uniform(0, _IMAGE - 160, (_OBJECTS, 2))
    objects = np.hstack([corners, corners + random.uniform(80, 160, (_OBJECTS, 2))])
    boxes = objects[random.integers(_OBJECTS, size=_PROPOSALS)] + random.normal(0, 5, (_PROPOSALS, 4))
    side = _IMAGE // _STRIDE
    features = random.standard_normal((1, side, side, _CHANNELS), np.float32)
    return Frame(boxes.astype(np.float32), random.random(_PROPOSALS, np.float32), features)


def regions(frame: Frame, kept: NDArray[np.int32]) -> Floats:
    """The kept boxes, each after its batch index."""
    return np.insert(frame.boxes[kept], 0, 0, axis=1)


def with_numpy_api(pool: mlupool.Pool, frame: Frame) -> Detections:
    kept = pool.ops.nms(frame.boxes, frame.scores, iou_threshold=_IOU, max_output_size=_KEEP)
    pooled = pool.ops.roi_align_forward(
        frame.features, regions(frame, kept), sampling_ratio=_SAMPLES, spatial_scale=1 / _STRIDE
    )
    return Detections(kept, pooled)


def ok(reply: Any) -> Any:
    """Stops at a failed call, whose reason has been logged. Gives the out-parameter, if there is one."""
    status, value = reply if isinstance(reply, tuple) else (reply, None)
    if status:
        raise CommandError(f"a call returned {status.name}")
    return value


def with_c_api(frame: Frame) -> Detections:
    queue, handle = ok(cnrt.cnrtQueueCreate()), ok(mluop.mluOpCreate())
    ok(mluop.mluOpSetQueue(handle, queue))
    allocations: list[int] = []
    descriptors: list[Any] = []

    def allocate(size: int) -> int:
        allocations.append(ok(cnrt.cnrtMalloc(size)))
        return allocations[-1]

    def tensor(array: NDArray[Any], layout: int = mluop.MLUOP_LAYOUT_ARRAY) -> tuple[Any, int]:
        desc, pointer = ok(mluop.mluOpCreateTensorDescriptor()), allocate(array.nbytes)
        descriptors.append(desc)
        dtype = mluop.MLUOP_DTYPE_FLOAT if array.dtype == np.float32 else mluop.MLUOP_DTYPE_INT32
        ok(mluop.mluOpSetTensorDescriptor(desc, layout, dtype, array.ndim, array.shape))
        ok(cnrt.cnrtMemcpy(pointer, array, array.nbytes, cnrt.cnrtMemcpyHostToDev))
        return desc, pointer

    def read(array: NDArray[Any], pointer: int) -> None:
        ok(cnrt.cnrtQueueSync(queue))
        ok(cnrt.cnrtMemcpy(array, pointer, array.nbytes, cnrt.cnrtMemcpyDevToHost))

    nms = ok(mluop.mluOpCreateNmsDescriptor())
    modes = (
        mluop.MLUOP_NMS_BOX_DIAGONAL,
        mluop.MLUOP_NMS_OUTPUT_TARGET_INDICES,
        mluop.MLUOP_NMS_ALGO_EXCLUDE_BOUNDARY,
        mluop.MLUOP_NMS_HARD_NMS,
    )
    ok(mluop.mluOpSetNmsDescriptor(nms, *modes, _IOU, 0.0, _KEEP, 0.0, 0.0, 0, False))
    kept, count = np.zeros(_KEEP, np.int32), np.zeros(1, np.int32)
    boxes, scores, output, output_size = tensor(frame.boxes), tensor(frame.scores), tensor(kept), allocate(4)
    size = ok(mluop.mluOpGetNmsWorkspaceSize(handle, boxes[0], scores[0]))
    ok(mluop.mluOpNms(handle, nms, *boxes, *scores, allocate(size), size, *output, output_size))
    read(count, output_size)
    read(kept := kept[: count[0]], output[1])

    align = ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(align, _BINS, _BINS, _SAMPLES, 1 / _STRIDE, 1, True))
    pooled = np.zeros((len(kept), _BINS, _BINS, _CHANNELS), np.float32)
    maps, rois = tensor(frame.features, mluop.MLUOP_LAYOUT_NHWC), tensor(regions(frame, kept))
    output = tensor(pooled, mluop.MLUOP_LAYOUT_NHWC)
    ok(mluop.mluOpRoiAlignForward_v2(handle, align, *maps, *rois, *output, None, None, None, None))
    read(pooled, output[1])

    for pointer in allocations:
        ok(cnrt.cnrtFree(pointer))
    for desc in descriptors:
        ok(mluop.mluOpDestroyTensorDescriptor(desc))
    ok(mluop.mluOpDestroyNmsDescriptor(nms))
    ok(mluop.mluOpDestroyRoiAlignForwardDescriptor(align))
    ok(mluop.mluOpDestroy(handle))
    ok(cnrt.cnrtQueueDestroy(queue))
    return Detections(kept, pooled)


def timed(label: str, chain: Callable[[], Detections]) -> Detections:
    times = []
    for _ in range(21):
        start = time.perf_counter()
        found = chain()
        times.append(1e3 * (time.perf_counter() - start))
    print(f"{label}: first run {times[0]:.1f} ms, then {median(times[1:]):.2f} ms a frame")
    print(f"  kept {len(found.kept)} boxes, best first: {found.kept[:6].tolist()} ...")
    print(f"  pooled to shape {found.pooled.shape}, with mean magnitude {abs(found.pooled).mean():.4f}")
    return found


def main() -> None:
    frame = make_frame()
    with mlupool.connect() as pool:
        device = f"a simulated {pool.model} at {pool_name()}"
        print(f"NMS of {_PROPOSALS} boxes, then RoiAlign, on {device}\n", flush=True)
        first = timed("NumPy API", partial(with_numpy_api, pool, frame))
    second = timed("C-style API", partial(with_c_api, frame))
    if not all(map(np.array_equal, first, second)):
        raise CommandError("the two APIs disagree")
    print("\nThe two APIs agree bit for bit.")
