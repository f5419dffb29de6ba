"""Pooling of bins of whole pixels, for torchvision and mmcv alike.

Each library rounds the edges of bins in its own way. So an adapter works them out on the host, and every bin goes to
the device as a region of its own.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import NCHW, NHWC, Device, host_view
from mlupool.torch.dtypes import NUMPY_DTYPES

Edges = NDArray[np.floating[Any]]
"""For each region, where its bins start along one axis, and then where the last one ends."""


def as_regions(
    images: NDArray[Any], down: Edges, across: Edges, height: int, width: int
) -> NDArray[np.float32]:
    """An (image, x1, y1, x2, y2) for each region, row and column. Bins grow outward to whole pixels, within a size."""
    regions = np.empty((len(down), down.shape[1] - 1, across.shape[1] - 1, 5), np.float32)
    regions[..., 0] = images
    regions[..., 1], regions[..., 3] = (one[:, None, :] for one in _first_and_last(across, width))
    regions[..., 2], regions[..., 4] = (one[:, :, None] for one in _first_and_last(down, height))
    return regions


def _first_and_last(edges: Edges, size: int) -> tuple[Edges, Edges]:
    """The pixels of each bin. One that has none gets the pixel before the map."""
    first, last = np.maximum(np.floor(edges[:, :-1]), 0), np.minimum(np.ceil(edges[:, 1:]), size) - 1
    has_pixels = first <= last
    return np.where(has_pixels, first, -1), np.where(has_pixels, last, -1)


def fill_maxima(
    device: Device, maps: Tensor, rois: Tensor, down: Edges, across: Edges, output: Tensor, argmax: Tensor
) -> None:
    """Writes the first greatest pixel of each bin, and its index. A bin without pixels gives 0 and -1."""
    _, channels, height, width = maps.shape
    regions = as_regions(host_view(rois.float())[:, 0, None, None], down, across, height, width)
    # The regions stay in float32, as half does not hold the index of every pixel.
    values, places = device.ops.roi_pooling_forward(
        device.upload_float32(maps.permute(NHWC)), regions.reshape(-1, 5), pooled_height=1, pooled_width=1
    )
    values = values if maps.dtype is torch.float32 else values.astype(NUMPY_DTYPES[maps.dtype])
    shape = *regions.shape[:3], channels
    device.fill((output.permute(NHWC), values.reshape(shape)), (argmax.permute(NHWC), places.reshape(shape)))
    # The libraries' search starts from the lowest float, and so picks no pixel that is NaN or as low.
    lowest = torch.tensor(torch.finfo(torch.float32).min, dtype=torch.float32, device="cpu").to(output.dtype)
    if output.numel() and not output.min() > lowest:
        unfound = ~(output > lowest)
        output[unfound], argmax[unfound] = lowest, -1


def maxima_backward(
    device: Device, grad: Tensor, rois: Tensor, argmax: Tensor, batch: int, height: int, width: int
) -> DeviceArray:
    """The gradient of the NCHW maps."""
    return device.ops.roi_pooling_backward(
        device.upload(grad.permute(NHWC)),
        device.upload(rois.to(grad.dtype)),
        device.upload(argmax).transpose(*NHWC),
        batch=batch,
        height=height,
        width=width,
    ).transpose(*NCHW)
