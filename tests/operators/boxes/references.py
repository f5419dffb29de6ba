"""The overlap of boxes and greedy suppression, plainly and in float64."""

import numpy as np


def upright_ious(box, boxes, offset=0, over_first=False):
    box, boxes = box.astype(np.float64), boxes.astype(np.float64)
    sides = np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2]) + offset
    shared = sides.clip(0).prod(1)
    area, others = (box[2:] - box[:2] + offset).prod(), (boxes[:, 2:] - boxes[:, :2] + offset).prod(1)
    return shared / (area if over_first else area + others - shared)


def rotated_corners(boxes):
    """As complex numbers, counterclockwise."""
    x, y, w, h, angle = boxes.T[..., None]
    return x + 1j * y + (w * [1, -1, -1, 1] + 1j * h * [1, 1, -1, -1]) / 2 * np.exp(1j * angle)


def _cross(a, b):
    return (a.conj() * b).imag


def _boundary_inside(polygons, others):
    """The integral that gives an area (Green's theorem), along the parts of each polygon inside the other."""
    starts, edges = polygons[:, :, None], (np.roll(polygons, -1, 1) - polygons)[:, :, None]
    walls = (np.roll(others, -1, 1) - others)[:, None]
    depth, rate = _cross(walls, starts - others[:, None]), _cross(walls, edges)
    enters = np.where(rate > 0, -depth / rate, 0).max(2).clip(0)
    leaves = np.where(rate < 0, -depth / rate, 1).min(2).clip(None, 1)
    return ((leaves - enters).clip(0) * _cross(starts, edges)[..., 0]).sum(1) / 2


def rotated_ious(first, second, over_first=False):
    """Of rows that broadcast. No side of one box may be parallel to a side of the other."""
    first, second = (boxes.astype(np.float64) for boxes in np.broadcast_arrays(first, second))
    a, b = rotated_corners(first), rotated_corners(second)
    a, b = a - a[:, :1], b - a[:, :1]
    with np.errstate(all="ignore"):
        shared = _boundary_inside(a, b) + _boundary_inside(b, a)
    area, other = first[:, 2] * first[:, 3], second[:, 2] * second[:, 3]
    return shared / (area if over_first else area + other - shared)


def loose_area(first, second):
    """What two rotated boxes share, if each corner up to 0.01 outside the other box is a vertex."""
    boxes = np.float64([first, second])
    corners = rotated_corners(boxes)
    local = (corners[::-1] - boxes[:, :1] - 1j * boxes[:, 1:2]) * np.exp(-1j * boxes[:, 4:])
    inside = (abs(local.real) < boxes[:, 2:3] / 2 + 0.01) & (abs(local.imag) < boxes[:, 3:4] / 2 + 0.01)
    edges, walls = np.roll(corners, -1, 1) - corners
    starts, edges, gaps = corners[0, :, None], edges[:, None], corners[1] - corners[0, :, None]
    with np.errstate(all="ignore"):
        shares = np.array([_cross(gaps, walls), _cross(gaps, edges)]) / _cross(edges, walls)
        crossings = (starts + shares[0] * edges)[((shares > 0) & (shares < 1)).all(0)]
    points = np.concatenate([corners[::-1][inside], crossings])
    if len(points) < 3:
        return 0.0
    points = points[np.angle(points - points.mean()).argsort()]
    return _cross(points, np.roll(points, -1)).sum() / 2


def loose_ious(box, boxes):
    shared = np.array([loose_area(box, other) for other in boxes])
    return shared / (box[2] * box[3] + boxes[:, 2] * boxes[:, 3] - shared)


def _triangles(rows):
    """The two halves of each quadrilateral, counterclockwise, each with its signed area."""
    corners = rows[:, 0:8:2] + 1j * rows[:, 1:8:2].astype(np.float64)
    for half in corners[:, [0, 1, 2]], corners[:, [0, 2, 3]]:
        area = _cross(half[:, 1] - half[:, 0], half[:, 2] - half[:, 0]) / 2
        yield np.where(area[:, None] < 0, half[:, ::-1], half), area


def quadrilateral_ious(first, second):
    """Of rows that broadcast, in general position."""
    first, second = (list(_triangles(rows)) for rows in np.broadcast_arrays(first, second))
    signed = sum(
        np.sign(area * other) * (_boundary_inside(a, b) + _boundary_inside(b, a))
        for a, area in first
        for b, other in second
    )
    areas = sum(abs(halves[0][1] + halves[1][1]) for halves in (first, second))
    return abs(signed) / (areas - abs(signed))


def best_first(scores):
    return np.argsort(-scores, kind="stable")


def suppress(boxes, order, ious, threshold):
    """The indices that survive, in order. As on a device, the overlap is compared as a float32."""
    kept = []
    while len(order):
        kept.append(int(order[0]))
        order = order[1:][ious(boxes[order[0]], boxes[order[1:]]).astype(np.float32) <= np.float32(threshold)]
    return kept
