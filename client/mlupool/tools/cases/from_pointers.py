"""Captures a launch of the C-style API, whose tensors are in device memory."""

from contextlib import AbstractContextManager

import numpy as np
from numpy.typing import NDArray

from mlupool.cnrt.runtime import Queue
from mlupool.cnrt.statuses import this_thread
from mlupool.tools.cases import memory
from mlupool.tools.cases.capture import Capture, Launch
from mlupool_proto.declare import Operator
from mlupool_proto.types.errors import Refused


def capturing(
    capture: Capture, call: Operator, queue: Queue, round_mode: int
) -> AbstractContextManager[None]:
    """Its waits and reads pass the sanitizer by, so that they hide no race from it."""
    link = queue.device.link

    def read(name: str) -> NDArray[np.uint8]:
        if this_thread.in_host_function:
            raise Refused("a host function must not wait for the device")
        link.ask(queue.mark)
        return memory.download(link, memory.region_of(call, name, vars(call)[name]))

    return capture.around(Launch(call, read, queue.device.ordinal, round_mode))
