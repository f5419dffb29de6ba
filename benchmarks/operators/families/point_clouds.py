"""Voxels, neighbours and boxes, on synthetic LiDAR sweeps."""

from collections.abc import Callable
from functools import partial
from typing import Any

import mmcv.ops
import numpy as np
import torch
from scipy.spatial import cKDTree
from torch import Tensor, from_numpy
from torch.nn.functional import embedding_bag

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark
from benchmarks.scenes import cars, normal, sweep, uniform


def sweeps(clouds: int, count: int) -> np.ndarray:
    return np.stack([sweep(count, seed) for seed in range(clouds)])


def pillars(count: int) -> np.ndarray:
    cells = np.floor((sweep(count) - [0, -39.68, -3]) / [0.16, 0.16, 4])
    return np.where((cells < [432, 496, 1]).all(1, keepdims=True), cells[:, ::-1], -1).astype(np.int32)


@benchmark
def voxelization(full: bool) -> Job:
    count, max_voxels = (120_000, 40_000) if full else (500, 200)
    points = np.hstack([sweep(count), uniform(0, 1, count, 1)])
    size, bounds = [0.16, 0.16, 4] if full else [2.56, 2.48, 4], [0, -39.68, -3, 69.12, 39.68, 1]
    return Job(
        "PointPillars, 120,000 points",
        {"points": points, "voxel_size": np.float32(size), "coors_range": np.float32(bounds)},
        {
            "mmcv": Peer(
                partial(mmcv.ops.voxelization, from_numpy(points), size, bounds, 32, max_voxels), _first
            )
        },
        {"max_points": 32, "max_voxels": max_voxels},
    )


def _first(results: Any) -> Any:
    return results[0]


def _voxel_maxima(feats: Tensor, coors: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Maxima, coordinates packed in one number, the map and the counts."""
    wide = coors.long()
    keys = torch.where((coors < 0).any(1), -1, wide[:, 0] << 40 | wide[:, 1] << 20 | wide[:, 2])
    keys, order = keys.sort()
    cells, voxel, counts = keys.unique_consecutive(return_inverse=True, return_counts=True)
    voxel_of = torch.empty_like(voxel).index_put_((order,), voxel)
    maxima = feats.new_full((len(cells), feats.shape[1]), -torch.inf)
    maxima.scatter_reduce_(0, voxel_of[:, None].expand_as(feats), feats, "amax")
    dropped = int(cells[0] < 0)
    return maxima[dropped:], cells[dropped:], voxel_of - dropped, counts[dropped:]


@benchmark
def dynamic_point_to_voxel_forward(full: bool) -> Job:
    count, channels = (120_000, 64) if full else (500, 4)
    feats, coors = normal(count, channels), pillars(count)
    peer = Peer(partial(_voxel_maxima, from_numpy(feats), from_numpy(coors)), _first)
    return Job("dynamic PointPillars, 120,000 x 64", {"feats": feats, "coors": coors}, {OUR_TORCH: peer})


@benchmark
def dynamic_point_to_voxel_backward(full: bool) -> Job:
    count, channels = (60_000, 64) if full else (500, 4)
    feats = from_numpy(normal(count, channels))
    maxima, _, voxel_of, counts = _voxel_maxima(feats, from_numpy(pillars(count)))
    grad = from_numpy(normal(*maxima.shape))

    def trace_back() -> Tensor:
        voxel = voxel_of.clamp(min=0)
        points = torch.where(voxel_of < 0, count, torch.arange(count)).float()[:, None]
        holders = torch.where(feats == maxima.index_select(0, voxel), points, count)
        earliest = torch.full_like(maxima, count)
        earliest.scatter_reduce_(0, voxel[:, None].expand_as(feats), holders, "amin")
        return feats.new_zeros(count + 1, channels).scatter_(0, earliest.long(), grad)[:count]

    inputs = {
        "grad_voxel_feats": grad.numpy(),
        "feats": feats.numpy(),
        "voxel_feats": maxima.numpy(),
        "point2voxel_map": voxel_of.int().numpy(),
        "voxel_points_count": counts.int().numpy(),
        "voxel_num": np.int32([len(counts)]),
    }
    return Job("dynamic PointPillars, 60,000 x 64", inputs, {OUR_TORCH: Peer(trace_back)})


@benchmark
def voxel_pooling_forward(full: bool) -> Job:
    """The frustums of six cameras, as depth, row and column."""
    shape, channels, side = ((6, 112, 16, 44), 80, 128) if full else ((6, 8, 2, 4), 8, 16)
    camera, depth, row, column = np.indices(shape).reshape(4, -1) / np.reshape(shape, (4, 1))
    distance, angle = 2 + 56 * depth, 2 * np.pi * camera + 1.2 * column
    places = np.stack([np.cos(angle), np.sin(angle), 0.2 - 0.45 * row], 1) * distance[:, None]
    cells = np.floor((places + np.array([51.2, 51.2, 5])) / [102.4 / side, 102.4 / side, 8]).astype(np.int32)
    features = normal(len(cells), channels)
    geom, rows, grid = (
        from_numpy(cells),
        from_numpy(features),
        torch.tensor([side, side, 1], dtype=torch.int32),
    )

    def locate() -> tuple[Tensor, Tensor]:
        inside = ((geom >= 0) & (geom < grid)).all(1)
        memo = torch.where(inside[:, None], geom.flip(1), -1)
        return torch.where(inside, geom[:, 1] * side + geom[:, 0], side**2).long(), memo

    def scattered() -> Tensor:
        columns, _ = locate()
        return rows.new_zeros(side**2 + 1, channels).index_add_(0, columns, rows)[:-1]

    def bagged() -> Tensor:
        columns, order = locate()[0].sort()
        starts = torch.searchsorted(columns, torch.arange(side**2 + 1))
        return embedding_bag(order[: starts[-1]], rows, starts[:-1], mode="sum")

    as_ours = partial(torch.reshape, shape=(1, side, side, channels))
    return Job(
        "BEVDepth, 473,088 x 80",
        {"geom_xyz": cells[None], "input_features": features[None]},
        {"our torch, index_add": Peer(scattered, as_ours), "our torch, embedding_bag": Peer(bagged, as_ours)},
        {"num_voxel_x": side, "num_voxel_y": side},
    )


def _kd_tree(points: np.ndarray) -> cKDTree:
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def _workers(full: bool) -> int:
    return torch.get_num_threads() if full else 1


def _distances(first: Tensor, second: Tensor) -> Tensor:
    """The way by a matrix product is too inexact for points that are close together and far from the origin."""
    return torch.cdist(first, second, compute_mode="donot_use_mm_for_euclid_dist")


@benchmark
def ball_query(full: bool) -> Job:
    clouds, count, nsample = (2, 16_384, 32) if full else (1, 128, 8)
    points, radius = sweeps(clouds, count), 0.5
    centres = points[:, : count // 4].copy()

    def in_trees() -> list[np.ndarray]:
        return [
            _kd_tree(cloud).query_ball_point(some, radius, workers=_workers(full), return_sorted=True)
            for cloud, some in zip(points, centres, strict=True)
        ]

    def padded(balls: list[np.ndarray]) -> list[list[list[int]]]:
        return [[(ball + ball[:1] * nsample)[:nsample] for ball in cloud] for cloud in balls]

    def every_pair() -> Tensor:
        near = _distances(from_numpy(centres), from_numpy(points)) < radius
        found = torch.where(near, torch.arange(count, dtype=torch.int32), count).topk(nsample, largest=False)[
            0
        ]
        return torch.where(found < count, found, found[..., :1])

    peers = {"SciPy cKDTree": Peer(in_trees, padded), OUR_TORCH: Peer(every_pair)}
    settings = {"max_radius": radius, "nsample": nsample}
    return Job("PointRCNN, 2 x 4,096 in 16,384", {"new_xyz": centres, "xyz": points}, peers, settings)


def _nearest(unknown: np.ndarray, known: np.ndarray, workers: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return [
        _kd_tree(among).query(some, 3, workers=workers) for some, among in zip(unknown, known, strict=True)
    ]


@benchmark
def three_nn_forward(full: bool) -> Job:
    unknown = sweeps(2, 16_384) if full else sweeps(1, 128)
    known = unknown[:, ::4].copy()
    peers = {
        "SciPy cKDTree": Peer(
            partial(_nearest, unknown, known, _workers(full)),
            lambda found: [cloud[0] ** 2 for cloud in found],
        ),
        OUR_TORCH: Peer(
            lambda: _distances(from_numpy(unknown), from_numpy(known)).topk(3, largest=False),
            lambda found: found[0] ** 2,
        ),
    }
    return Job("PointRCNN, 2 x 16,384 in 4,096", {"unknown": unknown, "known": known}, peers)


def _interpolation(full: bool) -> tuple[int, int, np.ndarray, np.ndarray]:
    """The channels, the known points, and the indices and weights of one cloud."""
    channels, count = (256, 16_384) if full else (16, 128)
    unknown = sweeps(1, count)
    ((_, indices),) = _nearest(unknown, unknown[:, ::4], 1)
    return channels, count // 4, indices[None].astype(np.int32), uniform(0, 1, 1, count, 3)


def _channel_last(run: Callable[[], Tensor]) -> Peer:
    return Peer(run, lambda rows: rows.T[None])


@benchmark
def three_interpolate_forward(full: bool) -> Job:
    channels, known, indices, weights = _interpolation(full)
    features = normal(1, channels, known)
    rows, bags, shares = from_numpy(features[0].T.copy()), from_numpy(indices[0]), from_numpy(weights[0])
    peer = _channel_last(partial(embedding_bag, bags, rows, mode="sum", per_sample_weights=shares))
    inputs = {"features": features, "indices": indices, "weights": weights}
    return Job("PointRCNN, 4,096 to 16,384 x 256", inputs, {"our torch, embedding_bag, channel-last": peer})


@benchmark
def three_interpolate_backward(full: bool) -> Job:
    channels, known, indices, weights = _interpolation(full)
    grad = normal(1, channels, indices.shape[1])
    rows, sources, shares = (
        from_numpy(grad[0].T.copy()),
        from_numpy(indices.ravel()),
        from_numpy(weights.ravel()),
    )

    def bagged() -> Tensor:
        in_order, order = sources.sort()
        starts = torch.searchsorted(in_order, torch.arange(known, dtype=torch.int32))
        return embedding_bag(order // 3, rows, starts, mode="sum", per_sample_weights=shares[order])

    return Job(
        "PointRCNN, 16,384 to 4,096 x 256",
        {"grad_output": grad, "indices": indices, "weights": weights},
        {"our torch, embedding_bag, channel-last": _channel_last(bagged)},
        {"known_points": known},
    )


def _in_frames(points: Tensor, boxes: Tensor) -> Tensor:
    """By box, axis and point, coordinates that run from -1 to 1 inside the box. One matrix product."""
    cos, sin, zero = boxes[:, 6].cos(), boxes[:, 6].sin(), boxes.new_zeros(len(boxes))
    turns = torch.stack([cos, sin, zero, -sin, cos, zero, zero, zero, zero + 1], 1).view(-1, 3, 3)
    maps = 2 * turns / boxes[:, 3:6, None]
    shifts = -(maps @ boxes[:, :3, None]) - torch.tensor([[0], [0], [1]])
    return torch.addmm(shifts.view(-1, 1), maps.view(-1, 3), points.T).view(len(boxes), 3, -1)


def _inside(frames: Tensor) -> Tensor:
    return frames.abs().amax(1) < 1


@benchmark
def points_in_boxes(full: bool) -> Job:
    points, boxes = (sweep(120_000), cars(50)) if full else (sweep(200), cars(5))
    tensors = from_numpy(points), from_numpy(boxes)
    centred = boxes.copy()
    centred[:, 2] += boxes[:, 5] / 2

    def first(inside: Tensor) -> Tensor:
        found, index = inside.max(0)
        return torch.where(found > 0, index, -1)[None]

    peers = {
        "mmcv": Peer(
            partial(mmcv.ops.points_in_boxes_cpu, *(t[None] for t in tensors)), lambda m: first(m[0].T)
        ),
        OUR_TORCH: Peer(lambda: _inside(_in_frames(*tensors)), first),
    }
    return Job("KITTI, 120,000 points in 50 boxes", {"points": points[None], "boxes": centred[None]}, peers)


@benchmark
def roi_point_pool3d(full: bool) -> Job:
    count, rois, channels, samples = (16_384, 128, 130, 512) if full else (200, 4, 4, 16)
    points, features, boxes = sweep(count), normal(count, channels), cars(rois)
    # A point that rounding puts on the other side of a face would shift all the later rows of its box.
    points[((_in_frames(from_numpy(points), from_numpy(boxes)).abs().amax(1) - 1).abs() < 1e-4).any(0), 2] = 9

    def gathered() -> Tensor:
        inside = _inside(_in_frames(from_numpy(points), from_numpy(boxes)))
        box, members = inside.nonzero(as_tuple=True)
        counts = box.bincount(minlength=rois)[:, None]
        places = counts.cumsum(0) - counts + torch.arange(samples) % counts.clamp(min=1)
        chosen = torch.where(counts > 0, members[places.clamp(max=len(members) - 1)], count)
        rows = torch.zeros(count + 1, 3 + channels)
        rows[:count, :3], rows[:count, 3:] = from_numpy(points), from_numpy(features)
        return rows.index_select(0, chosen.ravel()).view(1, rois, samples, -1)

    return Job(
        "PointRCNN, 128 x 512 x 133",
        {"points": points[None], "point_features": features[None], "boxes3d": boxes[None]},
        {OUR_TORCH: Peer(gathered)},
        {"sampled_pts_num": samples},
    )


def _pooled_voxels(rois: Tensor, pts: Tensor, features: Tensor, side: int, length: int) -> list[Tensor]:
    """The argmax, the lists and the maxima."""
    frames, voxels = _in_frames(pts, rois), len(rois) * side**3
    box, point = _inside(frames).nonzero(as_tuple=True)
    x, y, z = ((frames[box, :, point] + 1) * (side / 2)).long().clamp(0, side - 1).T
    voxel, order = (((box * side + x) * side + y) * side + z).sort(stable=True)
    used, run, counts = voxel.unique_consecutive(return_inverse=True, return_counts=True)
    rank = torch.arange(len(voxel)) - (counts.cumsum(0) - counts)[run]
    voxel, point, run, rank = (column[rank < length - 1] for column in (voxel, point[order], run, rank))
    lists = torch.zeros(voxels, length, dtype=torch.int32)
    lists[voxel, rank + 1], lists[used, 0] = point.int(), counts.clamp(max=length - 1).int()

    values = features[point]
    runs, shape = run[:, None].expand_as(values), (len(used), features.shape[1])
    maxima = torch.full(shape, -torch.inf).scatter_reduce_(0, runs, values, "amax")
    holders = torch.where(values == maxima[run], point[:, None], len(pts))
    earliest = torch.full(shape, len(pts)).scatter_reduce_(0, runs, holders, "amin")
    argmax = torch.full((voxels, shape[1]), -1, dtype=torch.int32).index_copy_(0, used, earliest.int())
    pooled = torch.zeros(voxels, shape[1]).index_copy_(0, used, maxima)
    return [result.view(len(rois), side, side, side, -1) for result in (argmax, lists, pooled)]


@benchmark
def roi_aware_pool3d_forward(full: bool) -> Job:
    count, rois, channels, side, length = (16_384, 128, 16, 12, 128) if full else (200, 4, 4, 3, 8)
    inputs = {"rois": cars(rois), "pts": sweep(count), "pts_feature": normal(count, channels)}
    peer = Peer(partial(_pooled_voxels, *map(from_numpy, inputs.values()), side, length), _first)
    settings = {"out_x": side, "max_pts_each_voxel": length}
    return Job("Part-A2, 128 x 12 x 12 x 12 x 16", inputs, {OUR_TORCH: peer}, settings)


@benchmark
def roi_aware_pool3d_backward(full: bool) -> Job:
    forward = roi_aware_pool3d_forward(full)
    count, channels = forward.inputs["pts_feature"].shape
    argmax, lists, _ = forward.peers[OUR_TORCH].run()
    grad = from_numpy(normal(*argmax.shape))

    def scattered() -> Tensor:
        winners, rows = argmax.view(-1, channels), grad.view(-1, channels)
        used = (winners.amax(1) >= 0).nonzero()[:, 0]
        places = winners.index_select(0, used).long() + 1
        return torch.zeros(count + 1, channels).scatter_add_(0, places, rows.index_select(0, used))[1:]

    inputs = {"pts_idx_of_voxels": lists.numpy(), "argmax": argmax.numpy(), "grad_out": grad.numpy()}
    return Job(forward.size, inputs, {OUR_TORCH: Peer(scattered)}, {"pts_num": count})
