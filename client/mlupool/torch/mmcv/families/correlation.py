"""The correlation of two images' windows, at each displacement.

The pool compares single pixels, over all their channels. The host sums those few numbers over the windows, since
MegDNN's windows have no dilation and no even sides.
"""

from itertools import product
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def correlation_forward(
    device: Device, input1: Tensor, input2: Tensor, output: Tensor, **settings: int
) -> None:
    images = device.upload_float32(input1), device.upload_float32(input2)
    means = device.pool.megdnn.correlation(*images, **_displacements(settings))
    (by_pixel,) = device.download(means * input1.shape[1])
    down, across = settings["padH"], settings["padW"]
    first, *others = _taps(functional.pad(by_pixel, (across, across, down, down)), output, settings)
    output.flatten(1, 2).copy_(sum(others, first))


@entry_point
def correlation_backward(
    device: Device,
    grad_output: Tensor,
    input1: Tensor,
    input2: Tensor,
    grad_input1: Tensor,
    grad_input2: Tensor,
    **settings: int,
) -> None:
    _, channels, height, width = input1.shape
    down, across, by_window = settings["padH"], settings["padW"], grad_output.flatten(1, 2)
    padded = by_window.new_zeros(
        *by_window.shape[:2], height + 2 * down, width + 2 * across, dtype=torch.float32
    )
    for tap in _taps(padded, grad_output, settings):
        tap.add_(by_window, alpha=channels)
    by_pixel = padded[..., down : down + height, across : across + width]
    arrays = [device.upload_float32(one) for one in (by_pixel, input1, input2)]
    megdnn, displacements = device.pool.megdnn, _displacements(settings)
    device.fill(
        (grad_input1, megdnn.correlation_backward_data1(*arrays, **displacements)),
        (grad_input2, megdnn.correlation_backward_data2(*arrays, **displacements)),
    )


def _displacements(settings: dict[str, int]) -> dict[str, Any]:
    """MegDNN's settings for a result at every pixel."""
    count, step = settings["patchH"], settings["dilation_patchH"]
    if (settings["patchW"], settings["dilation_patchW"]) != (count, step):
        raise Refused("the displacements must be the same down and across")
    reach = count // 2 * step
    return {"max_displacement": reach, "pad_size": reach, "stride2": step}


def _taps(padded: Tensor, output: Tensor, settings: dict[str, int]) -> list[Tensor]:
    """For each place in a window, a view of that pixel of every window."""
    rows, columns = output.shape[-2:]
    tops, lefts = (
        range(0, settings[f"k{axis}"] * settings[f"dilation{axis}"], settings[f"dilation{axis}"])
        for axis in "HW"
    )
    return [
        padded[..., top :: settings["dH"], left :: settings["dW"]][..., :rows, :columns]
        for top, left in product(tops, lefts)
    ]
