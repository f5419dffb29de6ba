"""nms and batched_nms."""

from functools import partial

import torch
from torch import Tensor
from torchvision.ops import boxes as theirs

from mlupool.torch import suppression
from mlupool.torch.device import Device
from mlupool.torch.patches import Patches
from mlupool.torch.serving import is_traced, serve
from mlupool.torch.vision.kernels import check_dtypes, cpu_kernel


@cpu_kernel
def nms(device: Device, dets: Tensor, scores: Tensor, iou_threshold: float) -> Tensor:
    check_dtypes(dets, scores)
    return suppression.kept(device, dets, scores, iou_threshold)


def _nms_in_classes(
    device: Device, boxes: Tensor, scores: Tensor, idxs: Tensor, iou_threshold: float
) -> Tensor:
    if not torch.is_autocast_enabled("cpu"):
        check_dtypes(boxes, scores)
    kept = suppression.kept_in_classes(device, boxes, scores, idxs, iou_threshold)
    # torchvision sorts in the same way, which decides the order of equal scores.
    return kept[scores[kept].argsort(descending=True)]


def patch(patches: Patches) -> None:
    """For many boxes, batched_nms calls nms for each class. One call takes the place of that loop."""
    loop = theirs._batched_nms_vanilla
    served = partial(serve, "torchvision's batched_nms", _nms_in_classes, loop)

    def in_one_call(boxes: Tensor, scores: Tensor, idxs: Tensor, iou_threshold: float) -> Tensor:
        kept: Tensor = (loop if is_traced() else served)(boxes, scores, idxs, iou_threshold)
        return kept

    vars(in_one_call)["__prepare_scriptable__"] = lambda: loop
    patches.set(theirs, "_batched_nms_vanilla", in_one_call)
