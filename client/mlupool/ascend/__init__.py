"""Ascend's float-status operators, with the names of npu_loss_scale_ops.h.

A function takes its input, its output and a `cnrt` queue. It raises `mlupool.Refused`, or queues the work.
See docs/ascend.md for what sets the status.
"""

from mlupool.ascend.generated.operators import *
from mlupool.ascend.tensors import *
