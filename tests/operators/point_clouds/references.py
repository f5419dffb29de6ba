"""Plain float64 versions of the operators that look for points in boxes."""

import numpy as np


def within(points, box, from_bottom=True, margin=0):
    """Which points are in the box, and where in it, with 0 and 1 at its faces."""
    x, y, z, length, width, height, angle = box.astype(np.float64)
    with np.errstate(all="ignore"):
        flat = ((points[:, 0] - x) + 1j * (points[:, 1] - y)) * np.exp(-1j * angle)
        up = points[:, 2] - z - from_bottom * height / 2
        between_sides = (abs(flat.real) < length / 2 + margin) & (abs(flat.imag) < width / 2 + margin)
        places = np.stack([flat.real / length, flat.imag / width, up / height], 1) + 0.5
        return between_sides & (abs(up) <= height / 2), places


def points_in_boxes(points, boxes):
    result = np.full(points.shape[:2], -1, np.int32)
    for cloud, index in reversed(list(np.ndindex(boxes.shape[:2]))):
        result[cloud, within(points[cloud], boxes[cloud, index], from_bottom=False, margin=1e-5)[0]] = index
    return result


def roi_point_pool3d(points, features, boxes, samples):
    rows = np.concatenate([points, features], 2)
    pooled = np.zeros((*boxes.shape[:2], samples, rows.shape[2]), rows.dtype)
    empty = np.ones(boxes.shape[:2], np.int32)
    for cloud, index in np.ndindex(empty.shape):
        if len(members := within(points[cloud], boxes[cloud, index])[0].nonzero()[0]):
            pooled[cloud, index], empty[cloud, index] = rows[cloud, np.resize(members, samples)], 0
    return pooled, empty


def roi_aware_pool3d(rois, points, features, grid, length, average):
    shape = (len(rois), *grid)
    lists = np.zeros((*shape, length), np.int32)
    argmax = np.full((*shape, features.shape[1]), 0 if average else -1, np.int32)
    pooled = np.zeros(argmax.shape)
    voxels = {}
    for index, roi in enumerate(rois):
        inside, places = within(points, roi)
        cells = np.clip(np.nan_to_num(places[inside] * grid), 0, np.subtract(grid, 1)).astype(int)
        for point, cell in zip(inside.nonzero()[0], cells.tolist(), strict=True):
            voxels.setdefault((index, *cell), []).append(point)
    for voxel, members in voxels.items():
        if members := members[: length - 1]:
            lists[voxel][: 1 + len(members)] = [len(members), *members]
            values = features[members].astype(np.float64)
            pooled[voxel] = values.mean(0) if average else values.max(0)
            argmax[voxel] = 0 if average else np.take(members, values.argmax(0))
    return argmax, lists, pooled
