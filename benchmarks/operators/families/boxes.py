"""Overlap, suppression and decoding of boxes."""

import math
from functools import partial

import mmcv.ops
import numpy as np
import torch
import torchvision
from mmcv.ops import diff_iou_rotated

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark, our_peers
from benchmarks.scenes import distinct_scores, normal, rotated_boxes, upright_boxes


@benchmark
def nms(full: bool) -> Job:
    count = 6000 if full else 100
    boxes, scores = upright_boxes(count), distinct_scores(count)
    tensors = torch.from_numpy(boxes), torch.from_numpy(scores)
    peers = {
        "torchvision": Peer(partial(torchvision.ops.nms, *tensors, 0.7)),
        "mmcv": Peer(partial(mmcv.ops.nms, *tensors, 0.7), lambda result: result[1]),
    }
    return Job(
        "Faster R-CNN, 6,000 boxes", {"boxes": boxes, "confidence": scores}, peers, {"iou_threshold": 0.7}
    )


@benchmark
def box_iou_rotated(full: bool) -> Job:
    first, second = rotated_boxes(2000 if full else 20), rotated_boxes(200 if full else 20, seed=int(full))
    peer = Peer(partial(mmcv.ops.box_iou_rotated, torch.from_numpy(first), torch.from_numpy(second)))
    return Job("Oriented R-CNN, 2,000 x 200", {"bbox1": first, "bbox2": second}, {"mmcv": peer})


@benchmark
def nms_rotated(full: bool) -> Job:
    count = 2000 if full else 100
    inputs = {"boxes": rotated_boxes(count), "scores": distinct_scores(count)}
    run = partial(mmcv.ops.nms_rotated, *map(torch.from_numpy, inputs.values()), 0.1)
    peers = {"mmcv": Peer(run, lambda result: result[1])}
    return Job("Oriented R-CNN, 2,000 boxes", inputs, peers, {"iou_threshold": 0.1})


def corners_of(boxes: np.ndarray) -> torch.Tensor:
    """(1, N, 4, 2), from rotated boxes."""
    return diff_iou_rotated.box2corners(torch.from_numpy(boxes)[None])


@benchmark
def poly_nms(full: bool) -> Job:
    count = 2000 if full else 100
    corners = corners_of(rotated_boxes(count)).reshape(count, 8).numpy()
    scores = distinct_scores(count)
    run = partial(mmcv.ops.nms_quadri, torch.from_numpy(corners), torch.from_numpy(scores), 0.1)
    peers = {"mmcv": Peer(run, lambda result: result[1].sort().values)}
    inputs = {"boxes": np.column_stack([corners, scores])}
    return Job("RoI Transformer, 2,000 boxes", inputs, peers, {"iou_threshold": 0.1})


@benchmark
def bbox_overlaps(full: bool) -> Job:
    truths, anchors = upright_boxes(20, seed=1), upright_boxes(200_000 if full else 100)
    tensors = torch.from_numpy(truths), torch.from_numpy(anchors)
    peers = {
        "torchvision": Peer(partial(torchvision.ops.box_iou, *tensors)),
        "mmcv": Peer(partial(mmcv.ops.bbox_overlaps, *tensors)),
    }
    return Job("RetinaNet, 20 x 200,000 anchors", {"bbox1": truths, "bbox2": anchors}, peers)


@benchmark
def diff_iou_rotated_sort_vertices_forward(full: bool) -> Job:
    targets = rotated_boxes(8192 if full else 32)
    guesses = targets + normal(len(targets), 5) * np.float32([5, 5, 2, 2, 0.3])
    corners = corners_of(guesses), corners_of(targets)
    vertices, mask = diff_iou_rotated.build_vertices(
        *corners, *diff_iou_rotated.box_in_box(*corners), *diff_iou_rotated.box_intersection(*corners)
    )
    counts = mask.sum(2, keepdim=True)
    vertices = vertices - (vertices * mask[..., None]).sum(2, keepdim=True) / counts[..., None].clamp(min=1)
    xs, ys = (-plane.contiguous() for plane in vertices.unbind(3))
    slots = torch.arange(9)

    def run() -> torch.Tensor:
        order = torch.where(mask, torch.atan2(ys, xs), torch.inf).topk(9, largest=False).indices
        padding = 8 + mask[..., 8:].byte().argmin(2, keepdim=True)
        order = torch.where(slots == counts, order[..., :1], order)
        return torch.where((slots > counts) | (counts < 3), padding, order)

    inputs = {"vertices": vertices.numpy(), "mask": mask.numpy(), "num_valid": counts[..., 0].int().numpy()}
    return Job("Rotated FCOS, 8,192 pairs", inputs, {OUR_TORCH: Peer(run)})


@benchmark
def prior_box(full: bool) -> Job:
    height, width = (100, 168) if full else (5, 5)
    inputs = {
        "min_sizes": np.float32([32, 40, 51]),
        "aspect_ratios": np.float32([0.5, 1, 2]),
        "variances": np.float32([0.1, 0.1, 0.2, 0.2]),
    }
    sizes, ratios, variances = map(torch.from_numpy, inputs.values())

    def run() -> tuple[torch.Tensor, torch.Tensor]:
        xs, ys = sizes[:, None] * ratios.sqrt() / (16 * width), sizes[:, None] / ratios.sqrt() / (16 * height)
        reach = torch.stack([-xs, -ys, xs, ys], 2).flatten()
        is_x = torch.arange(len(reach)) % 2 == 0
        across = reach + is_x * ((torch.arange(width) + 0.5) / width)[:, None]
        down = ~is_x * ((torch.arange(height) + 0.5) / height)[:, None, None]
        return (across + down).view(height, width, -1, 4), variances.repeat(width * 9).repeat(height)

    settings = {"height": height, "width": width, "im_height": 8 * height, "im_width": 8 * width}
    peers = {OUR_TORCH: Peer(run, lambda result: result[0])}
    return Job("RetinaNet P3, 100 x 168 x 9", inputs, peers, settings)


@benchmark
def yolo_box(full: bool) -> Job:
    images, side = (8, 76) if full else (1, 4)
    inputs = {
        "x": normal(images, 255, side, side),
        "img_size": np.full((images, 2), 608, np.int32),
        "anchors": np.int32([10, 13, 16, 30, 33, 23]),
    }
    head = torch.from_numpy(inputs["x"]).view(images, 3, 85, -1)
    cells = torch.from_numpy(np.indices((side, side), np.float32)[::-1].reshape(2, -1).copy())
    halves = torch.from_numpy(inputs["anchors"]).view(3, 2, 1) / 16

    def run() -> tuple[torch.Tensor, torch.Tensor]:
        confidence = head[:, :, 4:5].sigmoid()
        confident = confidence >= 0.25
        centres, reach = head[:, :, :2].sigmoid() + cells, head[:, :, 2:4].exp() * halves
        low, high = (centres - reach) * (608 / side), (centres + reach) * (608 / side)
        boxes = torch.cat([low.clamp_(min=0), high.clamp_(max=607)], 2).mul_(confident)
        return boxes, head[:, :, 5:].sigmoid().mul_(confidence * confident)

    peers = {OUR_TORCH: Peer(run, lambda result: result[0])}
    return Job("YOLOv3, 8 x 255 x 76 x 76", inputs, peers, {"conf_thresh": 0.25, "downsample_ratio": 8})


@benchmark
@our_peers
def generate_proposals_v2(full: bool) -> Job:
    (height, width), before, after = ((50, 84), 6000, 1000) if full else ((3, 4), 100, 20)
    sides = np.outer([32, 64, 128, 256, 512], np.sqrt([0.5, 2, 1, 1, 2, 0.5])).reshape(15, 2)
    centres = 16 * np.indices((height, width, 15))[1::-1].transpose(1, 2, 3, 0) + 8
    inputs = {
        "scores": distinct_scores(2 * height * width * 15).reshape(2, height, width, 15),
        "bbox_deltas": 0.2 * normal(2, height, width, 60),
        "im_shape": np.float32([[16 * height, 16 * width]] * 2),
        "anchors": np.concatenate([centres - sides / 2, centres + sides / 2], -1).astype(np.float32, "C"),
        "variances": np.ones((height, width, 15, 4), np.float32),
    }
    scores, deltas, _, anchors, variances = map(torch.from_numpy, inputs.values())

    def propose(scores: torch.Tensor, deltas: torch.Tensor) -> torch.Tensor:
        scores, best = scores.flatten().topk(before)
        low, high = anchors.view(-1, 4)[best].chunk(2, 1)
        shift, growth = (deltas.view(-1, 4)[best] * variances.view(-1, 4)[best]).chunk(2, 1)
        centre = low + (high - low) * (shift + 0.5)
        reach = (high - low) / 2 * growth.clamp(max=math.log(1000 / 16)).exp()
        boxes = torch.cat([centre - reach, centre + reach], 1)
        boxes = torchvision.ops.clip_boxes_to_image(boxes, (16 * height, 16 * width))
        large = torchvision.ops.remove_small_boxes(boxes, 1)
        return boxes[large[torchvision.ops.nms(boxes[large], scores[large], 0.7)[:after]]]

    peers = {"torchvision": Peer(lambda: torch.cat(list(map(propose, scores, deltas))))}
    settings = {"pre_nms_top_n": before, "post_nms_top_n": after, "nms_thresh": 0.7}
    return Job("Faster R-CNN C4, 2 x 63,000 anchors", inputs, peers, settings)
