"""Searches for the points near a point."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point
from mlupool_proto.types.errors import Refused

_DISTANCES_AT_ONCE = 1 << 20
_FAR = 1e10
"""The squared distance from which `knn` sees no neighbour."""


@entry_point
def ball_query_forward(
    device: Device,
    new_xyz_tensor: Tensor,
    xyz_tensor: Tensor,
    idx_tensor: Tensor,
    b: int,
    n: int,
    m: int,
    min_radius: float,
    max_radius: float,
    nsample: int,
) -> None:
    if idx_tensor.numel():
        centres, points = map(device.upload_float32, (new_xyz_tensor, xyz_tensor))
        found = device.ops.ball_query(
            centres, points, min_radius=abs(min_radius), max_radius=abs(max_radius), nsample=nsample
        )
        device.fill((idx_tensor, found))


@entry_point
def stack_ball_query_forward(
    device: Device,
    new_xyz_tensor: Tensor,
    new_xyz_batch_cnt: Tensor,
    xyz_tensor: Tensor,
    xyz_batch_cnt: Tensor,
    idx_tensor: Tensor,
    max_radius: float,
    nsample: int,
) -> None:
    """The list of an empty ball is -1 and then zeros."""
    if not idx_tensor.numel():
        return
    centres = _batched(new_xyz_tensor, new_xyz_batch_cnt)
    # With a point in front that no ball holds, only an empty ball lists index 0.
    points = pad(_batched(xyz_tensor, xyz_batch_cnt), (0, 0, 1, 0), value=torch.nan)
    (found,) = device.download(
        device.ops.ball_query(
            *map(device.upload_float32, (centres, points)), max_radius=abs(max_radius), nsample=nsample
        )
    )
    idx_tensor.copy_(found[torch.arange(centres.shape[1]) < new_xyz_batch_cnt[:, None]] - 1)
    idx_tensor[:, 1:].clamp_(min=0)


def _batched(stacked: Tensor, counts: Tensor) -> Tensor:
    """Clouds that lie end to end, as a batch in which NaN fills the shorter ones."""
    lengths = counts.tolist()
    if min(lengths, default=-1) < 0 or sum(lengths) != len(stacked):
        raise Refused(f"the clouds have {lengths} points, but there are {len(stacked)} in all")
    return pad_sequence(list(stacked.split(lengths)), batch_first=True, padding_value=torch.nan)


@entry_point
def three_nn_forward(
    device: Device,
    unknown_tensor: Tensor,
    known_tensor: Tensor,
    dist2_tensor: Tensor,
    idx_tensor: Tensor,
    b: int,
    n: int,
    m: int,
) -> None:
    if idx_tensor.numel():
        distances, found = device.ops.three_nn_forward(
            *map(device.upload_float32, (unknown_tensor, known_tensor))
        )
        device.fill((dist2_tensor, distances), (idx_tensor, found))


@entry_point
def knn_forward(
    device: Device,
    xyz_tensor: Tensor,
    new_xyz_tensor: Tensor,
    idx_tensor: Tensor,
    dist2_tensor: Tensor,
    b: int,
    n: int,
    m: int,
    nsample: int,
) -> None:
    """Of points at one distance the earlier comes first, where mmcv's order is an accident of its heap."""
    if not (n and idx_tensor.numel()):
        return
    pool, known = device.pool, min(n, nsample)
    nearest = [
        pool.megdnn.top_k(part.reshape(-1, n), k=known, mode="value_idx_sorted")
        for part in _squared_distances(*map(device.upload_float32, (new_xyz_tensor, xyz_tensor)))
    ]
    distances, found = (
        pool.concat([one.reshape(b, -1, known) for one in parts], 1) for parts in zip(*nearest, strict=True)
    )
    is_near = distances < _FAR
    device.fill(
        (dist2_tensor[..., :known], pool.where(is_near, distances, _FAR)),
        (idx_tensor[..., :known], pool.where(is_near, found, 0)),
    )
    dist2_tensor[..., known:] = _FAR


def _squared_distances(centres: DeviceArray, points: DeviceArray) -> Iterator[DeviceArray]:
    """The distances as (cloud, centre, point), for a few centres at a time so that they take little memory."""
    clouds, count, axes = points.shape
    planes = [points[:, None, :, axis] for axis in range(axes)]
    step = _DISTANCES_AT_ONCE // (clouds * count) + 1
    for first in range(0, centres.shape[1], step):
        gaps = (centres[:, first : first + step, axis, None] - plane for axis, plane in enumerate(planes))
        squares = (gap * gap for gap in gaps)
        yield sum(squares, next(squares))


@entry_point
def chamfer_distance_forward(
    device: Device, xyz1: Tensor, xyz2: Tensor, dist1: Tensor, dist2: Tensor, idx1: Tensor, idx2: Tensor
) -> None:
    """Despite their names, the points have only x and y."""
    if (xyz1.shape[2], xyz2.shape[2]) != (2, 2):
        raise Refused(
            f"it takes points of two coordinates, and these have {xyz1.shape[2]} and {xyz2.shape[2]}"
        )
    if xyz1.numel() and xyz2.numel():
        first, second = device.upload(xyz1), device.upload(xyz2)
        results = *_nearest(device, first, second), *_nearest(device, second, first)
        device.fill(*zip((dist1, idx1, dist2, idx2), results, strict=True))


def _nearest(device: Device, centres: DeviceArray, points: DeviceArray) -> tuple[DeviceArray, DeviceArray]:
    """The squared distance from each centre in a plane to its nearest point, and that point's index."""
    pool = device.pool
    if centres.dtype.itemsize == 2:
        # mmcv rounds each step to half, which makes ties where the search in float32 has none.
        parts = [(part.min(2), part.argmin(2)) for part in _squared_distances(centres, points)]
        distances, found = (pool.concat(list(one), 1) for one in zip(*parts, strict=True))
        return distances, found
    in_space = (pool.concat([one, pool.zeros((*one.shape[:2], 1))], 2) for one in (centres, points))
    distances, found = device.ops.three_nn_forward(*in_space)
    return distances[..., 0], found[..., 0]


@entry_point
def chamfer_distance_backward(
    device: Device,
    xyz1: Tensor,
    xyz2: Tensor,
    idx1: Tensor,
    idx2: Tensor,
    graddist1: Tensor,
    graddist2: Tensor,
    gradxyz1: Tensor,
    gradxyz2: Tensor,
) -> None:
    if not (xyz1.numel() and xyz2.numel()):
        return
    megdnn = device.pool.megdnn
    first, second = map(device.upload_float32, (xyz1, xyz2))
    to_second, to_first = [device.upload(idx1)], [device.upload(idx2)]
    of_first = (first - megdnn.batched_mesh_indexing(second, to_second)) * device.upload_float32(
        2 * graddist1[..., None]
    )
    of_second = (second - megdnn.batched_mesh_indexing(first, to_first)) * device.upload_float32(
        2 * graddist2[..., None]
    )
    device.fill(
        (gradxyz1, megdnn.batched_incr_mesh_indexing(of_first, -of_second, to_first)),
        (gradxyz2, megdnn.batched_incr_mesh_indexing(of_second, -of_first, to_second)),
    )
