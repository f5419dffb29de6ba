"""The chains on mlupool, in both Python APIs."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

import mlupool
from benchmarks.harness import DIRECT, SAME_HOST, serving, wait_for_carrier
from benchmarks.transport.detection.frames import (
    BINS,
    CHANNELS,
    MOST_CANDIDATES,
    MOST_KEPT,
    OVERLAP,
    SAMPLES,
    STRIDE,
    Forms,
    Found,
    Frame,
    features,
)
from benchmarks.transport.detection.relay import relaying
from benchmarks.transport.detection.sweeps import FILTERS, GRID, MOST_POINTS, MOST_VOXELS, RANGE, VOXEL
from mlupool import cnrt, megdnn, mluop
from tests.support.c_style import describe, handle_and_queue, ok, tensor, upload
from tests.support.servers import disconnect_runtime

_SCORE_AND_BOX = mluop.MLUOP_NMS_OUTPUT_TARGET_CONFIDENCE_AND_POS_1


def on_arrays(pool: mlupool.Pool, maps: mlupool.DeviceArray, frame: Frame) -> Found:
    boxes, scores = frame
    rois = pool.to_device(np.hstack([np.zeros((len(boxes), 1), np.float32), boxes]))
    keep = pool.ops.nms(pool.to_device(boxes), scores, iou_threshold=OVERLAP, max_output_size=MOST_KEPT)
    bins = pool.ops.roi_align_forward(maps, rois[keep], spatial_scale=1 / STRIDE, sampling_ratio=SAMPLES)
    kept, averages = pool.to_host(keep, bins.mean(axis=(1, 2)))
    return Found(np.hstack([scores[kept, None], boxes[kept]]), averages)


def front_end(pool: mlupool.Pool, filters: list[mlupool.DeviceArray], points: np.ndarray) -> Any:
    voxels, cells, counts = pool.ops.voxelization(
        pool.to_device(points), VOXEL, RANGE, max_points=MOST_POINTS, max_voxels=MOST_VOXELS
    )
    values = voxels.sum(axis=1) / counts[:, None]
    sites = pool.concat([pool.zeros((cells.length, 1), np.int32), cells], axis=1)
    for weights, geometry in zip(filters, ({"sub_m": 1}, {"stride": 2, "pad": 1}), strict=True):
        pairs, sites, numbers = pool.ops.get_indice_pairs(sites, input_space=GRID, **geometry)
        values = pool.ops.indice_convolution_forward(
            values, weights, pairs, indice_num=numbers, num_act_out=sites.length
        )
    return pool.to_host(sites, values)


class Padded:
    """As programs for the hardware do it: all after NMS has the largest shape, so that only the end waits."""

    def __init__(self) -> None:
        self._handle, self._queue = handle_and_queue()
        self._maps = tensor(features(), mluop.MLUOP_LAYOUT_NHWC)
        self._boxes, self._scores = (
            tensor(np.zeros((MOST_CANDIDATES, 4), "f")),
            tensor(np.zeros(MOST_CANDIDATES, "f")),
        )
        self._workspace = upload(np.zeros((MOST_CANDIDATES, 4), "f")), 16 * MOST_CANDIDATES
        self._host = (
            np.zeros(1, np.int32),
            np.zeros((MOST_KEPT, 5), "f"),
            np.zeros((MOST_KEPT, CHANNELS), "f"),
        )
        self._count, self._kept, self._averages = map(tensor, self._host)
        shape = MOST_KEPT, BINS, BINS, CHANNELS
        self._bins = describe(shape, layout=mluop.MLUOP_LAYOUT_NHWC), upload(np.zeros(shape, "f"))

        self._nms, self._align = (
            ok(mluop.mluOpCreateNmsDescriptor()),
            ok(mluop.mluOpCreateRoiAlignForwardDescriptor()),
        )
        kinds = (
            mluop.MLUOP_NMS_BOX_DIAGONAL,
            _SCORE_AND_BOX,
            mluop.MLUOP_NMS_ALGO_EXCLUDE_BOUNDARY,
            mluop.MLUOP_NMS_HARD_NMS,
        )
        ok(mluop.mluOpSetNmsDescriptor(self._nms, *kinds, OVERLAP, 0, MOST_KEPT, 0, 0, 0, True))
        ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(self._align, BINS, BINS, SAMPLES, 1 / STRIDE, 1, True))
        handle = megdnn.Handle(self._queue)
        scores = megdnn.TensorND(self._kept[1], megdnn.TensorLayout([MOST_KEPT], stride=[5]))
        self._name_image = partial(megdnn.Fill(handle, megdnn.Fill.Param(value=0)).exec, scores)
        self._average = partial(
            megdnn.Reduce(handle, megdnn.Reduce.Param(mode="mean", axis=1)).exec,
            megdnn.TensorND(self._bins[1], megdnn.TensorLayout([MOST_KEPT, BINS**2, CHANNELS])),
            megdnn.TensorND(self._averages[1], megdnn.TensorLayout([MOST_KEPT, 1, CHANNELS])),
        )

    def __call__(self, frame: Frame) -> Found:
        handle, queue, (count, kept, averages) = self._handle, self._queue, self._host
        for (desc, pointer), array in zip((self._boxes, self._scores), frame, strict=True):
            ok(mluop.mluOpSetTensorDescriptorDim(desc, array.ndim, array.shape))
            ok(cnrt.cnrtMemcpyAsync(pointer, array, array.nbytes, queue, cnrt.cnrtMemcpyHostToDev))
        ok(
            mluop.mluOpNms(
                handle, self._nms, *self._boxes, *self._scores, *self._workspace, *self._kept, self._count[1]
            )
        )
        self._fetch(count, self._count[1])
        self._fetch(kept, self._kept[1])
        self._name_image()
        ok(
            mluop.mluOpRoiAlignForward_v2(
                handle, self._align, *self._maps, *self._kept, *self._bins, *[None] * 4
            )
        )
        self._average()
        self._fetch(averages, self._averages[1])
        ok(cnrt.cnrtQueueSync(queue))
        return Found(kept[: count[0]].copy(), averages[: count[0]].copy())

    def _fetch(self, array: np.ndarray, pointer: int) -> None:
        ok(cnrt.cnrtMemcpyAsync(array, pointer, array.nbytes, self._queue, cnrt.cnrtMemcpyDevToHost))


@contextmanager
def connect(same_host: bool, delay: float) -> Iterator[Forms]:
    carrier = SAME_HOST if same_host else DIRECT
    with serving(carrier) as server, ExitStack() as stack:
        if delay:
            detour = stack.enter_context(relaying(server.address, delay, server.direct_port))
            os.environ["MLUPOOL_ADDRESS"] = detour.address
        pool = stack.enter_context(mlupool.connect())
        chains = {
            "NumPy API": partial(on_arrays, pool, pool.to_device(features())),
            "C style, padded": Padded(),
        }
        stack.callback(disconnect_runtime)
        wait_for_carrier(carrier)
        front_ends = {"NumPy API": partial(front_end, pool, list(map(pool.to_device, FILTERS)))}
        yield Forms(chains, front_ends, partial(pool.ops.abs, np.ones(1, np.float32)))
