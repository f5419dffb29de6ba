"""Non-maximum suppression of upright boxes, by the conventions that torchvision and mmcv share."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mlupool.torch.device import Device, host_view
from mlupool_proto.types.errors import Refused

_Floats = NDArray[np.float32]


def kept(device: Device, boxes: Tensor, scores: Tensor, threshold: float, offset: int = 0) -> Tensor:
    """The indices of the kept boxes, best first. Of equal scores the earlier wins, and NaN beats any number."""
    corners, ranking = _prepare(boxes, scores, threshold, offset)
    if not len(corners):
        return torch.empty(0, dtype=torch.int64, device="cpu")
    found = device.ops.nms(
        device.pool.to_device(corners), ranking, iou_threshold=_float_below(threshold), offset=offset
    )
    return device.download(found)[0].long()


def kept_in_classes(
    device: Device, boxes: Tensor, scores: Tensor, labels: Tensor, threshold: float
) -> Tensor:
    """The rising indices of the boxes that `kept` gives for each label on its own, in one round trip."""
    corners, ranking = _prepare(boxes, scores, threshold, 0)
    if labels.shape != scores.shape or (labels.is_floating_point() and labels.isnan().any()):
        raise Refused("each box needs a label that is a number")
    # Tables are padded with one more box, whose score of NaN the pool never keeps.
    corners, ranking = np.pad(corners, ((0, 1), (0, 0))), np.append(ranking, np.float32("nan"))
    tables = _tables(host_view(labels))
    found = [
        device.ops.nms(
            device.pool.to_device(corners.take(table, axis=0)),
            ranking[table][:, None],
            iou_threshold=_float_below(threshold),
        )
        for table in tables
    ]
    is_kept = np.zeros(len(boxes), bool)
    for table, rows in zip(tables, device.download(*found), strict=True):
        row, _, column = rows.numpy().T
        is_kept[table[row, column]] = True
    return torch.from_numpy(np.flatnonzero(is_kept))


def _tables(labels: NDArray[Any]) -> list[NDArray[np.intp]]:
    """A row of indices for each label, padded with -1. Rows of like length share a table, to bound the padding."""
    order = labels.argsort(kind="stable")
    _, starts, counts = np.unique(labels[order], return_index=True, return_counts=True)
    magnitudes = np.log2(counts).astype(int) // 2
    tables = []
    for magnitude in np.unique(magnitudes):
        start, count = starts[magnitudes == magnitude, None], counts[magnitudes == magnitude, None]
        columns = np.arange(count.max())
        tables.append(np.where(columns < count, order.take(start + columns, mode="clip"), -1))
    return tables


def _prepare(boxes: Tensor, scores: Tensor, threshold: float, offset: int) -> tuple[_Floats, _Floats]:
    """Boxes and scores for which the pool's Nms decides as the libraries do."""
    if boxes.shape[1:] != (4,) or scores.shape != boxes.shape[:1]:
        raise Refused(f"boxes of shape {tuple(boxes.shape)} do not go with scores of {tuple(scores.shape)}")
    if not threshold >= 0:
        raise Refused(f"the IoU threshold is {threshold}, and must be at least 0")
    corners, ranking = host_view(boxes.float()), host_view(scores.float())
    x1, y1, x2, y2 = corners.T
    if (inverted := (x2 < x1) | (y2 < y1)).any():
        # The pool would swap the corners. Such a box overlaps nothing, unless the offset gives it an area.
        if offset and (corners[inverted, 2:] + offset > corners[inverted, :2]).all(axis=1).any():
            raise Refused("a box's corners are out of order by less than the offset")
        corners = np.where(inverted[:, None], np.float32("nan"), corners)
    if np.isnan(ranking).any():
        ranking = -scores.argsort(descending=True, stable=True).argsort().float().numpy()
    return corners, ranking


def _float_below(threshold: float) -> float:
    """The float32 that a float32 exceeds exactly if it exceeds the threshold."""
    nearest = np.float32(min(threshold, 2))
    return float(nearest if float(nearest) <= threshold else np.nextafter(nearest, np.float32(0)))
