"""Sparse convolution and pooling, in two or three dimensions."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point

Extents = Sequence[int]


@entry_point
def get_indice_pairs_3d_forward(
    device: Device,
    indices: Tensor,
    batchSize: int,
    outSpatialShape: Extents,
    spatialShape: Extents,
    kernelSize: Extents,
    stride: Extents,
    padding: Extents,
    dilation: Extents,
    outPadding: Extents,
    _subM: int,
    _transpose: int,
) -> list[Tensor]:
    """As in mmcv, a submanifold convolution ignores its stride, and pads by half its taps however they are dilated."""
    pairs, sites, counts = device.ops.get_indice_pairs(
        device.upload(indices),
        batch_size=int(batchSize),
        input_space=_ints(spatialShape),
        output_space=_ints(outSpatialShape),
        filter_space=_ints(kernelSize),
        stride=1 if _subM else _ints(stride),
        pad=[taps // 2 for taps in _ints(kernelSize)] if _subM else _ints(padding),
        dilation=_ints(dilation),
        sub_m=int(_subM),
        transpose=int(_transpose and not _subM),
    )
    return (
        [indices, *device.download(pairs, counts)] if _subM else list(device.download(sites, pairs, counts))
    )


def _ints(extents: Extents) -> list[int]:
    """Models also give tensors of one element for these."""
    return [int(extent) for extent in extents]


@entry_point
def get_indice_pairs_2d_forward(
    device: Device,
    indices: Tensor,
    batchSize: int,
    outSpatialShape: Extents,
    spatialShape: Extents,
    kernelSize: Extents,
    stride: Extents,
    padding: Extents,
    dilation: Extents,
    outPadding: Extents,
    _subM: int,
    _transpose: int,
) -> list[Tensor]:
    """Adds a third axis of one cell."""
    sites, *rest = get_indice_pairs_3d_forward(
        device,
        pad(indices, (0, 1)),
        batchSize,
        [*outSpatialShape, 1],
        [*spatialShape, 1],
        [*kernelSize, 1],
        [*stride, 1],
        [*padding, 0],
        [*dilation, 1],
        [*outPadding, 0],
        _subM,
        _transpose,
    )
    return [indices if _subM else sites[:, :3].contiguous(), *rest]


@entry_point
def get_indice_pairs_3d_backward(
    device: Device, indices: Tensor, gridOut: Tensor, *geometry: Any, **named: Any
) -> list[Tensor]:
    """No gradient, despite its name: the forward function with scratch memory, which the pool does not need."""
    return get_indice_pairs_3d_forward(device, indices, *geometry, **named)


@entry_point
def get_indice_pairs_2d_backward(
    device: Device, indices: Tensor, gridOut: Tensor, *geometry: Any, **named: Any
) -> list[Tensor]:
    return get_indice_pairs_2d_forward(device, indices, *geometry, **named)


@entry_point
def indice_conv_forward(
    device: Device,
    features: Tensor,
    filters: Tensor,
    indicePairs: Tensor,
    indiceNum: Tensor,
    numActOut: int,
    _inverse: int,
    _subM: int,
) -> Tensor:
    pairs, counts = _rule_book(device, indicePairs, indiceNum, len(features), _inverse, _subM)
    inputs, weights = map(device.upload_float32, (features, _in_a_row(filters)))
    result = device.ops.indice_convolution_forward(
        inputs, weights, pairs, indice_num=counts, num_act_out=int(numActOut)
    )
    device.fill((output := features.new_empty(numActOut, filters.shape[-1]), result))
    return output


@entry_point
def fused_indice_conv_forward(
    device: Device,
    features: Tensor,
    filters: Tensor,
    bias: Tensor,
    indicePairs: Tensor,
    indiceNum: Tensor,
    numActOut: int,
    _inverse: int,
    _subM: int,
) -> Tensor:
    """As in mmcv, a submanifold convolution loses its bias."""
    output = indice_conv_forward(
        device, features, filters, indicePairs, indiceNum, numActOut, _inverse, _subM
    )
    return output if _subM else output.add_(bias.detach())


@entry_point
def indice_conv_backward(
    device: Device,
    features: Tensor,
    filters: Tensor,
    outGrad: Tensor,
    indicePairs: Tensor,
    indiceNum: Tensor,
    _inverse: int,
    _subM: int,
) -> list[Tensor]:
    pairs, counts = _rule_book(device, indicePairs, indiceNum, len(features), _inverse, _subM)
    inputs, weights, grads = map(device.upload_float32, (features, _in_a_row(filters), outGrad))
    of_inputs = device.ops.indice_convolution_backward_data(grads, weights, pairs, indice_num=counts)
    of_weights = device.ops.indice_convolution_backward_filter(
        inputs, grads, pairs, indice_num=counts, filter_space=weights.shape[:3]
    )
    grad_features, grad_filters = features.new_empty(features.shape), filters.new_empty(filters.shape)
    device.fill((grad_features, of_inputs), (_in_a_row(grad_filters), of_weights))
    return [grad_features, grad_filters]


def _in_a_row(filters: Tensor) -> Tensor:
    """Filters of any rank as those of three dimensions. Only the order of their taps matters."""
    return filters.flatten(0, -3)[None, None]


def _rule_book(
    device: Device, pairs: Tensor, counts: Tensor, inputs: int, inverse: int, submanifold: int
) -> tuple[DeviceArray, list[int]]:
    """The pairs as the operators take them, from input to output in rows of `inputs` entries, and their counts."""
    numbers: list[int] = counts.tolist()
    if submanifold:
        # mmcv takes the fullest tap to join each site to itself. It does, unless the filter is dilated.
        fullest, itself = (
            numbers.index(max(numbers)),
            torch.arange(pairs.shape[2], dtype=pairs.dtype).expand(2, -1),
        )
        if not pairs[fullest].equal(itself):
            pairs = pairs.clone()
            pairs[fullest], numbers[fullest] = itself, pairs.shape[2]
    book = device.upload(pairs)
    if inverse:
        book = book[:, ::-1, :inputs]
        if (missing := inputs - pairs.shape[2]) > 0:
            book = device.pool.concat([book, device.pool.zeros((len(pairs), 2, missing), book.dtype)], 2)
    return book, numbers


@entry_point
def indice_maxpool_forward(
    device: Device, features: Tensor, indicePairs: Tensor, indiceNum: Tensor, numAct: int
) -> Tensor:
    """As in mmcv, no maximum is below 0."""
    pool, channels = device.pool, features.shape[1]
    sources, targets = _all_pairs(indicePairs, indiceNum)
    # Each output site is a voxel, whose points are its inputs and a row of zeros.
    rows = pool.concat(
        [device.upload_float32(features)[device.upload(sources)], pool.zeros((numAct, channels))], 0
    )
    voxels = pad(torch.cat([targets, torch.arange(numAct, dtype=targets.dtype)])[:, None], (2, 0))
    maxima = device.ops.dynamic_point_to_voxel_forward(rows, device.upload(voxels)).voxel_feats
    device.fill((output := features.new_empty(numAct, channels), maxima))
    return output


@entry_point
def indice_maxpool_backward(
    device: Device,
    features: Tensor,
    outFeatures: Tensor,
    outGrad: Tensor,
    indicePairs: Tensor,
    indiceNum: Tensor,
) -> Tensor:
    """Each input that equals a maximum gets its whole gradient."""
    pool = device.pool
    sources, targets = map(device.upload, _all_pairs(indicePairs, indiceNum))
    wins = device.upload(features)[sources] == device.upload(outFeatures)[targets]
    shares = pool.where(wins, device.upload_float32(outGrad)[targets], 0)
    sums = pool.megdnn.indexing_incr_multi_axis_vec(pool.zeros(features.shape), shares, [sources])
    device.fill((grad_features := features.new_empty(features.shape), sums))
    return grad_features


def _all_pairs(pairs: Tensor, counts: Tensor) -> Tensor:
    """The pairs of every tap, as a row of inputs and a row of outputs."""
    return torch.cat([rows[:, :count] for rows, count in zip(pairs, counts.tolist(), strict=True)], 1)
