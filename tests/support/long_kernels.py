"""A kernel that outlasts any test: the largest of 2**40 samples of a tiny map."""

import numpy as np

from mlupool import cnrt, mluop
from tests.support.c_style import handle_and_queue, ok, tensor
from tests.support.servers import eventually

ENDLESS = {"pooled_height": 1, "pooled_width": 1, "pool_mode": 0, "sampling_ratio": 1 << 20}
MAP = np.arange(64, dtype=np.float32).reshape(1, 8, 8, 1)
BOX = np.array([[0, 1, 1, 6, 6]], np.float32)


def warm_up(pool):
    """Has the device's runner load the kernel."""
    pool.ops.roi_align_forward(MAP, BOX, **{**ENDLESS, "sampling_ratio": 256})


def start_endless(pool):
    """Queues the kernel, and gives the device array that it would fill."""
    warm_up(pool)
    return pool.ops.roi_align_forward(pool.to_device(MAP), BOX, **ENDLESS)[0]


def launch_endless():
    """The same through the C-style API, with its own warm-up. Gives the queue."""
    handle, queue = handle_and_queue()
    desc = ok(mluop.mluOpCreateRoiAlignForwardDescriptor())
    output = np.zeros((1, 1, 1, 1), np.float32)
    tensors = [*tensor(MAP, mluop.MLUOP_LAYOUT_NHWC), *tensor(BOX)]
    tensors += [part for _ in range(3) for part in tensor(output, mluop.MLUOP_LAYOUT_NHWC)]
    for samples in (256, ENDLESS["sampling_ratio"]):
        ok(cnrt.cnrtQueueSync(queue))
        ok(mluop.mluOpSetRoiAlignForwardDescriptor_v2(desc, 1, 1, samples, 1.0, 0, True))
        ok(mluop.mluOpRoiAlignForward_v2(handle, desc, *tensors))
    return queue


def busy_runner(server):
    """Waits until a runner of the server, warmed up already, is in a kernel, and gives it."""
    before = {runner: runner.cpu_times().user for runner in server.runners()}
    return eventually(lambda: [one for one, user in before.items() if one.cpu_times().user > user + 0.05])[0]
