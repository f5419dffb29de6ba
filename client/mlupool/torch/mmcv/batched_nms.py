"""For many boxes, mmcv's batched_nms calls nms for each class. One call takes the place of that loop."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlupool.torch import suppression
from mlupool.torch.device import Device
from mlupool.torch.serving import is_traced, serve

Settings = dict[str, Any]
Original = Callable[..., tuple[Tensor, Tensor]]

_DEFAULT_SPLIT = 10000
_KNOWN_SETTINGS = {"type", "iou_threshold", "max_num", "split_thr", "class_agnostic"}


def batched_nms(
    original: Original,
    boxes: Tensor,
    scores: Tensor,
    idxs: Tensor,
    nms_cfg: Settings | None,
    class_agnostic: bool = False,
) -> tuple[Tensor, Tensor]:
    # A graph records the loop, so that it also runs without the pool.
    if nms_cfg and not is_traced() and _loops_over_nms(len(boxes), nms_cfg):
        original = partial(serve, "mmcv's batched_nms", partial(_without_loop, original), original)
    return original(boxes, scores, idxs, nms_cfg, class_agnostic)


def _loops_over_nms(count: int, settings: Settings) -> bool:
    is_plain = settings.get("type", "nms") == "nms" and settings.keys() <= _KNOWN_SETTINGS
    split: float = settings.get("split_thr", _DEFAULT_SPLIT)
    return is_plain and count >= max(split, 1)


def _without_loop(
    original: Original,
    device: Device,
    boxes: Tensor,
    scores: Tensor,
    labels: Tensor,
    settings: Settings,
    class_agnostic: bool,
) -> tuple[Tensor, Tensor]:
    """mmcv still moves the classes apart, which rounds the boxes, and then calls the function that `type` gives."""
    in_one_call = {**settings, "type": partial(_nms_in_classes, device, labels), "split_thr": math.inf}
    return original(boxes, scores, labels, in_one_call, class_agnostic)


def _nms_in_classes(
    device: Device, labels: Tensor, boxes: Tensor, scores: Tensor, iou_threshold: float, max_num: int = -1
) -> tuple[Tensor, Tensor]:
    """The kept scores as a column, and their indices. It sorts what mmcv sorts, so equal scores fare alike."""
    ranking, (grouped, order) = scores.detach(), labels.sort(stable=True)
    counts = grouped.unique_consecutive(return_counts=True)[1].tolist()
    classes = zip(order.split(counts), ranking[order].split(counts), strict=True)
    order = torch.cat([members[own.sort(descending=True).indices] for members, own in classes])
    ranked, equal_scores = boxes.detach().index_select(0, order), torch.zeros_like(ranking)
    places = suppression.kept_in_classes(
        device, ranked, equal_scores, grouped, float(np.float32(iou_threshold))
    )
    kept = order[places].sort().values
    kept = kept[ranking[kept].sort(descending=True).indices][: max_num if max_num > 0 else None]
    return scores[kept, None], kept
