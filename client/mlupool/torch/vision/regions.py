"""roi_align, roi_pool and ps_roi_pool."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mlupool.torch import bins
from mlupool.torch.device import NCHW, NHWC, Device, host_view
from mlupool.torch.dtypes import NUMPY_DTYPES
from mlupool.torch.vision.kernels import check_dtypes, cpu_kernel
from mlupool_proto.types.errors import Refused


@cpu_kernel
def roi_align(
    device: Device,
    input: Tensor,
    rois: Tensor,
    spatial_scale: float,
    pooled_height: int,
    pooled_width: int,
    sampling_ratio: int,
    aligned: bool,
) -> Tensor:
    _check(input, rois)
    if 0 in (shape := (len(rois), input.shape[1], pooled_height, pooled_width)):
        return input.new_zeros(shape)
    output = device.ops.roi_align_forward(
        device.upload(input.permute(NHWC)),
        device.upload(rois),
        pooled_height=pooled_height,
        pooled_width=pooled_width,
        sampling_ratio=sampling_ratio,
        spatial_scale=spatial_scale,
        aligned=aligned,
    )
    return device.download(output.transpose(*NCHW))[0]


@cpu_kernel
def _roi_align_backward(
    device: Device,
    grad: Tensor,
    rois: Tensor,
    spatial_scale: float,
    pooled_height: int,
    pooled_width: int,
    batch_size: int,
    channels: int,
    height: int,
    width: int,
    sampling_ratio: int,
    aligned: bool,
) -> Tensor:
    _check(grad, rois)
    if not grad.numel():
        return grad.new_zeros(batch_size, channels, height, width)
    gradient = device.ops.roi_align_backward(
        device.upload(grad.permute(NHWC)),
        device.upload(rois),
        batch=batch_size,
        height=height,
        width=width,
        spatial_scale=spatial_scale,
        sampling_ratio=sampling_ratio,
        aligned=aligned,
    )
    return device.download(gradient.transpose(*NCHW))[0]


@cpu_kernel
def roi_pool(
    device: Device, input: Tensor, rois: Tensor, spatial_scale: float, pooled_height: int, pooled_width: int
) -> tuple[Tensor, Tensor]:
    _check(input, rois)
    shape = len(rois), input.shape[1], pooled_height, pooled_width
    results = input.new_empty(shape), input.new_empty(shape, dtype=torch.int32)
    if 0 not in shape:
        edges = _edges(rois, spatial_scale, pooled_height, pooled_width, includes_end=True)
        bins.fill_maxima(device, input, rois, *edges, *results)
    return results


@cpu_kernel
def _roi_pool_backward(
    device: Device,
    grad: Tensor,
    rois: Tensor,
    argmax: Tensor,
    spatial_scale: float,
    pooled_height: int,
    pooled_width: int,
    batch_size: int,
    channels: int,
    height: int,
    width: int,
) -> Tensor:
    _check(grad, rois)
    if not grad.numel():
        return grad.new_zeros(batch_size, channels, height, width)
    return device.download(bins.maxima_backward(device, grad, rois, argmax, batch_size, height, width))[0]


@cpu_kernel
def ps_roi_pool(
    device: Device, input: Tensor, rois: Tensor, spatial_scale: float, pooled_height: int, pooled_width: int
) -> tuple[Tensor, Tensor]:
    """The channels of each bin become an image of their own, which the pool averages over that bin alone."""
    _check(input, rois)
    (batch, channels, height, width), count = input.shape, pooled_height * pooled_width
    if min(pooled_height, pooled_width) < 1 or channels % count:
        raise Refused(f"{channels} channels do not divide among {pooled_height} x {pooled_width} bins")
    shape = len(rois), channels // count, pooled_height, pooled_width
    if 0 in shape:
        return input.new_zeros(shape), input.new_zeros(shape, dtype=torch.int32)
    maps = device.upload_float32(input.unflatten(1, (shape[1], count)).permute(0, 2, 3, 4, 1))
    mapping = torch.from_numpy(np.tile(np.arange(channels, dtype=np.int32), len(rois)).reshape(shape))
    # torchvision's forward never reads the last row or column, though its backward writes there.
    regions = _bins_as_regions(rois, spatial_scale, pooled_height, pooled_width, height - 1, width - 1)
    means, _ = device.ops.ps_roi_pool_forward(
        maps.reshape(batch * count, height, width, shape[1]), device.pool.to_device(regions), group_size=1
    )
    means = means.reshape(count, -1).T.reshape(shape)
    return device.download(means)[0].to(input.dtype), mapping


@cpu_kernel
def _ps_roi_pool_backward(
    device: Device,
    grad: Tensor,
    rois: Tensor,
    channel_mapping: Tensor,
    spatial_scale: float,
    pooled_height: int,
    pooled_width: int,
    batch_size: int,
    channels: int,
    height: int,
    width: int,
) -> Tensor:
    _check(grad, rois)
    if not grad.numel():
        return grad.new_zeros(batch_size, channels, height, width)
    depth, count = grad.shape[1], pooled_height * pooled_width
    shape = len(grad) * count, 1, 1, depth
    mapping = device.pool.full(shape, np.arange(depth, dtype=np.int32))
    grads = device.upload_float32(grad.permute(2, 3, 0, 1)).reshape(shape)
    if (host_view(channel_mapping).reshape(len(rois), -1) != np.arange(channels, dtype=np.int32)).any():
        raise Refused("channel_mapping is not the one that ps_roi_pool gave")
    regions = _bins_as_regions(rois, spatial_scale, pooled_height, pooled_width, height, width)
    gradient = device.ops.ps_roi_pool_backward(
        grads,
        device.pool.to_device(regions),
        mapping,
        batch=batch_size * count,
        height=height,
        width=width,
    )
    gradient = gradient.reshape(batch_size, count, height * width, depth).transpose(*NCHW)
    return device.download(gradient)[0].view(batch_size, channels, height, width).to(grad.dtype)


def _check(values: Tensor, rois: Tensor) -> None:
    check_dtypes(values, rois)
    if values.ndim != 4 or rois.shape[1:] != (5,):
        raise Refused(f"maps of shape {tuple(values.shape)} do not go with regions of {tuple(rois.shape)}")


def _bins_as_regions(
    rois: Tensor, scale: float, rows: int, columns: int, height: int, width: int
) -> NDArray[np.float32]:
    """The regions for ps_roi_pool, each on the image that holds the channels of its bin.

    They are in order of bins, so that each image stays in the cache for all its regions.
    """
    first_images = np.trunc(host_view(rois.float())[:, 0, None, None]) * (rows * columns)
    images = first_images + np.arange(rows * columns).reshape(rows, columns)
    edges = _edges(rois, scale, rows, columns, includes_end=False)
    regions = bins.as_regions(images, *edges, height, width)
    return regions.transpose(1, 2, 0, 3).reshape(-1, 5)


def _edges(
    rois: Tensor, scale: float, rows: int, columns: int, *, includes_end: bool
) -> tuple[bins.Edges, bins.Edges]:
    """Corners are scaled and then rounded, halves away from zero. Bins are measured in the regions' own dtype."""
    number: Any = NUMPY_DTYPES[rois.dtype].type
    with np.errstate(all="ignore"):
        scaled = (host_view(rois)[:, 1:] * number(scale)).astype(np.float64)
        corners = np.trunc(scaled + np.copysign(0.5, scaled))
        sides = np.maximum(corners[:, 2:] - corners[:, :2] + includes_end, 1).astype(number)
        down, across = (
            corners[:, axis, None]
            + np.arange(count + 1, dtype=number) * (sides[:, axis, None] / number(count))
            for axis, count in ((1, rows), (0, columns))
        )
    return down, across
