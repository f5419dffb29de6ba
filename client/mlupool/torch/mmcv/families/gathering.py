"""Takes the features of listed points. mmcv's Python code has cleared the gradients that these fill."""

import torch
from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def three_interpolate_forward(
    device: Device,
    points_tensor: Tensor,
    idx_tensor: Tensor,
    weight_tensor: Tensor,
    out_tensor: Tensor,
    b: int,
    c: int,
    m: int,
    n: int,
) -> None:
    if out_tensor.numel():
        features, weights = map(device.upload_float32, (points_tensor, weight_tensor))
        device.fill(
            (out_tensor, device.ops.three_interpolate_forward(features, device.upload(idx_tensor), weights))
        )


@entry_point
def three_interpolate_backward(
    device: Device,
    grad_out_tensor: Tensor,
    idx_tensor: Tensor,
    weight_tensor: Tensor,
    grad_points_tensor: Tensor,
    b: int,
    c: int,
    n: int,
    m: int,
) -> None:
    if grad_out_tensor.numel():
        grads, weights = map(device.upload_float32, (grad_out_tensor, weight_tensor))
        sums = device.ops.three_interpolate_backward(
            grads, device.upload(idx_tensor), weights, known_points=m
        )
        device.fill((grad_points_tensor, sums))


@entry_point
def gather_points_forward(
    device: Device,
    points_tensor: Tensor,
    idx_tensor: Tensor,
    out_tensor: Tensor,
    b: int,
    c: int,
    n: int,
    npoints: int,
) -> None:
    taken = device.pool.megdnn.batched_mesh_indexing(
        device.upload(points_tensor), [device.upload(idx_tensor)], axes=2
    )
    device.fill((out_tensor, taken))


@entry_point
def gather_points_backward(
    device: Device,
    grad_out_tensor: Tensor,
    idx_tensor: Tensor,
    grad_points_tensor: Tensor,
    b: int,
    c: int,
    n: int,
    npoints: int,
) -> None:
    pool, grads = device.pool, device.upload_float32(grad_out_tensor)
    sums = pool.megdnn.batched_incr_mesh_indexing(
        pool.zeros((b, c, n)), grads, [device.upload(idx_tensor)], axes=2
    )
    device.fill((grad_points_tensor, sums))


@entry_point
def group_points_forward(
    device: Device,
    points_tensor: Tensor,
    idx_tensor: Tensor,
    out_tensor: Tensor,
    b: int,
    c: int,
    n: int,
    npoints: int,
    nsample: int,
) -> None:
    count = npoints * nsample
    gather_points_forward(
        device, points_tensor, idx_tensor.flatten(1), out_tensor.view(b, c, count), b, c, n, count
    )


@entry_point
def group_points_backward(
    device: Device,
    grad_out_tensor: Tensor,
    idx_tensor: Tensor,
    grad_points_tensor: Tensor,
    b: int,
    c: int,
    n: int,
    npoints: int,
    nsample: int,
) -> None:
    gather_points_backward(
        device,
        grad_out_tensor.flatten(2),
        idx_tensor.flatten(1),
        grad_points_tensor,
        b,
        c,
        n,
        npoints * nsample,
    )


@entry_point
def stack_group_points_forward(
    device: Device,
    features_tensor: Tensor,
    features_batch_cnt_tensor: Tensor,
    idx_tensor: Tensor,
    idx_batch_cnt_tensor: Tensor,
    out_tensor: Tensor,
    b: int,
    c: int,
    m: int,
    nsample: int,
) -> None:
    """As in mmcv, an index gives zeros if it is not below the number of points in its cloud and all earlier ones."""
    pool, spare = device.pool, len(features_tensor)
    rows, ends = _stacked_rows(idx_tensor, idx_batch_cnt_tensor, features_batch_cnt_tensor, spare)
    features = device.upload(features_tensor)
    features = pool.concat([features, pool.zeros((1, c), features.dtype)], 0)
    device.fill((out_tensor.mT, features[device.upload(rows.where(idx_tensor < ends, spare))]))


@entry_point
def stack_group_points_backward(
    device: Device,
    grad_out_tensor: Tensor,
    idx_tensor: Tensor,
    idx_batch_cnt_tensor: Tensor,
    features_batch_cnt_tensor: Tensor,
    grad_features_tensor: Tensor,
    b: int,
    c: int,
    m: int,
    n: int,
    nsample: int,
) -> None:
    pool = device.pool
    rows, _ = _stacked_rows(idx_tensor, idx_batch_cnt_tensor, features_batch_cnt_tensor, n)
    grads = device.upload_float32(grad_out_tensor.mT).reshape(m * nsample, c)
    sums = pool.megdnn.indexing_incr_multi_axis_vec(
        pool.zeros((n + 1, c)), grads, [device.upload(rows.flatten())]
    )
    device.fill((grad_features_tensor, sums[:n]))


def _stacked_rows(indices: Tensor, lists: Tensor, points: Tensor, total: int) -> tuple[Tensor, Tensor]:
    """The row of each index among clouds that lie end to end, and the end of each list's cloud.

    `lists` and `points` have the counts of each cloud. A row that does not exist becomes `total`.
    """
    if lists.shape != points.shape or (lists < 0).any() or lists.sum() != len(indices):
        raise Refused(
            f"{len(points)} clouds have {lists.tolist()} lists, but there are {len(indices)} in all"
        )
    ends = points.cumsum(0, dtype=torch.int32).repeat_interleave(lists)[:, None]
    rows = indices + (ends - points.repeat_interleave(lists)[:, None])
    return rows.where((rows >= 0) & (rows < total), total), ends
