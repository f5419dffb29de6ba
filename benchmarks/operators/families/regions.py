"""Pooling of regions of interest, and its gradients."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import torchvision  # noqa: F401 (it registers its operators)
from mmcv import _ext as mmcv
from torch.nn.functional import grid_sample

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark, channel_last, planar
from benchmarks.scenes import PYRAMID, normal, regions, uniform

_vision = torch.ops.torchvision

# VGG's last map for an image of 600 x 1,000.
_VGG, _SMALL = (1, 38, 63, 512), (1, 16, 16, 8)


def _pyramid_scene(full: bool, count: int = 512) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Maps at a stride of 8, regions of the sizes that this level gets, and a gradient of their bins."""
    shape, count = (PYRAMID, count) if full else (_SMALL, 4)
    return normal(*shape), regions(count, shape, 8, (10, 32)), normal(count, 7, 7, shape[3])


def _vgg_scene(full: bool, channels: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Maps at a stride of 16, and proposals of all sizes."""
    *size, usual = _VGG if full else _SMALL
    shape = *size, channels or usual
    return normal(*shape), regions(300 if full else 4, shape, 16, (2, 32))


def _extents(maps: np.ndarray) -> dict[str, int]:
    return dict(zip(("batch", "height", "width"), maps.shape, strict=False))


def _filling(like: torch.Tensor, make: Callable[..., torch.Tensor], fill: Callable[..., Any]) -> Peer:
    """mmcv's functions write into a tensor that the caller makes."""

    def run() -> torch.Tensor:
        fill(result := make(like))
        return result

    return Peer(run, channel_last)


def _backward(forward: Callable[..., torch.Tensor], grads: torch.Tensor, *inputs: torch.Tensor) -> Peer:
    """Times only the backward pass."""
    output = forward(*(one.requires_grad_() for one in inputs))
    run = partial(torch.autograd.grad, output, inputs, grads, retain_graph=True)
    return Peer(run, lambda gradients: channel_last(gradients[0]))


def _sample_clamped(maps: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    """The jobs keep their samples within a pixel of the map, so that no mask is needed."""
    grid = torch.stack([x * (2 / (maps.shape[3] - 1)) - 1, y * (2 / (maps.shape[2] - 1)) - 1], -1)
    return grid_sample(maps, grid, padding_mode="border", align_corners=True)


_ALIGN = {"spatial_scale": 1 / 8, "sampling_ratio": 2}
_NO_ARGMAX = torch.empty(0), torch.empty(0)


@benchmark
def roi_align_forward(full: bool) -> Job:
    maps, boxes, bins = _pyramid_scene(full)
    inputs = planar(maps), torch.from_numpy(boxes)
    peers = {
        "torchvision": Peer(partial(_vision.roi_align, *inputs, 1 / 8, 7, 7, 2, True), channel_last),
        "mmcv": _filling(
            planar(bins),
            torch.empty_like,
            lambda output: mmcv.roi_align_forward(*inputs, output, *_NO_ARGMAX, 7, 7, 1 / 8, 2, 1, True),
        ),
    }
    return Job("Faster R-CNN FPN, 512 regions", {"input": maps, "boxes": boxes}, peers, _ALIGN)


@benchmark
def roi_align_backward(full: bool) -> Job:
    maps, boxes, grads = _pyramid_scene(full)
    inputs, like = (planar(grads), torch.from_numpy(boxes)), planar(maps)
    peers = {
        "torchvision": Peer(
            partial(_vision._roi_align_backward, *inputs, 1 / 8, 7, 7, *like.shape, 2, True), channel_last
        ),
        "mmcv": _filling(
            like,
            torch.zeros_like,
            lambda gradient: mmcv.roi_align_backward(*inputs, *_NO_ARGMAX, gradient, 7, 7, 1 / 8, 2, 1, True),
        ),
    }
    return Job(
        "Faster R-CNN FPN, 512 regions", {"grads": grads, "boxes": boxes}, peers, _ALIGN | _extents(maps)
    )


_ROTATED = {"spatial_scale": 1 / 8, "sample_ratio": 2}


def turned(boxes: np.ndarray) -> np.ndarray:
    images, near, far = np.split(boxes, [1, 3], axis=1)
    return np.hstack([images, (near + far) / 2, far - near, uniform(-1.5, 1.5, len(boxes), 1)])


@benchmark
def roi_align_rotated_forward(full: bool) -> Job:
    maps, boxes, bins = _pyramid_scene(full)
    rois = turned(boxes)
    inputs = planar(maps), torch.from_numpy(rois)
    peer = _filling(
        planar(bins),
        torch.empty_like,
        lambda output: mmcv.roi_align_rotated_forward(*inputs, output, 7, 7, 1 / 8, 2, True, False),
    )
    return Job("Oriented R-CNN, 512 regions", {"features": maps, "rois": rois}, {"mmcv": peer}, _ROTATED)


@benchmark
def roi_align_rotated_backward(full: bool) -> Job:
    maps, boxes, grads = _pyramid_scene(full)
    rois = turned(boxes)
    inputs = planar(grads), torch.from_numpy(rois)
    peer = _filling(
        planar(maps),
        torch.zeros_like,
        lambda gradient: mmcv.roi_align_rotated_backward(*inputs, gradient, 7, 7, 1 / 8, 2, True, False),
    )
    settings = _ROTATED | _extents(maps)
    return Job("Oriented R-CNN, 512 regions", {"top_grad": grads, "rois": rois}, {"mmcv": peer}, settings)


def _deformable_scene(full: bool) -> tuple[dict[str, np.ndarray], np.ndarray]:
    maps, rois, grads = _pyramid_scene(full)
    return {"input": maps, "rois": rois, "offset": uniform(-0.2, 0.2, len(rois), 2, 7, 7)}, grads


def _moved_bins(rois: torch.Tensor, offset: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The x and y at which each bin starts, and its size, for a scale of 1."""
    start, sides = rois[:, 1:3, None, None] / 8, (rois[:, 3:] - rois[:, 1:3])[..., None, None] / 8
    steps = torch.stack(torch.meshgrid(torch.arange(7) / 7, torch.arange(7) / 7, indexing="xy"))
    return start + (steps + 0.1 * offset) * sides, sides / 7


def _deform_by_roi_align(rois: torch.Tensor, maps: torch.Tensor, offset: torch.Tensor) -> torch.Tensor:
    """Each bin is a region of its own."""
    start, size = _moved_bins(rois, offset)
    boxes = torch.cat([rois[:, :1, None, None].expand(-1, 1, 7, 7), start, start + size], 1)
    return _vision.roi_align(maps, channel_last(boxes).reshape(-1, 5), 1, 1, 1, 2, True).view(
        len(rois), 7, 7, -1
    )


def _deform_by_sampling(rois: torch.Tensor, maps: torch.Tensor, offset: torch.Tensor) -> torch.Tensor:
    """Gives (image, channel, bin). Each image has as many regions."""
    start, size = _moved_bins(rois, offset)
    parts = torch.tensor([[1, 3, 1, 3], [1, 1, 3, 3]]).T[..., None, None, None] / 4
    x, y = ((start[:, axis] - 0.5 + parts[:, axis] * size[:, axis]).view(4, len(maps), -1) for axis in (0, 1))
    return _sample_clamped(maps, x.transpose(0, 1), y.transpose(0, 1)).mean(2)


@benchmark
def deform_roi_pool_forward(full: bool) -> Job:
    inputs, bins = _deformable_scene(full)
    tensors = torch.from_numpy(inputs["rois"]), planar(inputs["input"]), torch.from_numpy(inputs["offset"])
    peers = {
        "our torchvision, a region for each bin": Peer(partial(_deform_by_roi_align, *tensors)),
        OUR_TORCH: Peer(partial(_deform_by_sampling, *tensors), lambda result: result.mT.reshape(bins.shape)),
    }
    return Job("DCN Faster R-CNN, 512 regions", inputs, peers, _ALIGN)


@benchmark
def deform_roi_pool_backward(full: bool) -> Job:
    inputs, grads = _deformable_scene(full)
    maps = planar(inputs["input"])
    peer = _backward(
        partial(_deform_by_sampling, torch.from_numpy(inputs["rois"])),
        torch.from_numpy(grads).view(len(maps), -1, maps.shape[1]).mT.contiguous(),
        maps,
        torch.tensor(inputs["offset"]),
    )
    return Job("DCN Faster R-CNN, 512 regions", {"grad_output": grads, **inputs}, {OUR_TORCH: peer}, _ALIGN)


def _first_channel_last(results: tuple[torch.Tensor, ...]) -> torch.Tensor:
    return channel_last(results[0])


@benchmark
def roi_pooling_forward(full: bool) -> Job:
    maps, rois = _vgg_scene(full)
    peer = Peer(
        partial(_vision.roi_pool, planar(maps), torch.from_numpy(rois), 1 / 16, 7, 7), _first_channel_last
    )
    inputs = {"input": maps, "rois": rois}
    return Job("Faster R-CNN VGG, 300 regions", inputs, {"torchvision": peer}, {"spatial_scale": 1 / 16})


@benchmark
def roi_pooling_backward(full: bool) -> Job:
    maps, rois = _vgg_scene(full)
    like, boxes = planar(maps), torch.from_numpy(rois)
    grads, argmax = _vision.roi_pool(like, boxes, 1 / 16, 7, 7)
    peer = Peer(
        partial(_vision._roi_pool_backward, grads, boxes, argmax, 1 / 16, 7, 7, *like.shape), channel_last
    )
    inputs = {"grads": channel_last(grads).numpy(), "rois": rois, "argmax": channel_last(argmax).numpy()}
    return Job("Faster R-CNN VGG, 300 regions", inputs, {"torchvision": peer}, _extents(maps))


def _position_sensitive_scene(full: bool) -> tuple[np.ndarray, np.ndarray, torch.Tensor]:
    """Corners lie on whole pixels, where the two libraries' roundings agree. torchvision's far one is outside."""
    maps, rois = _vgg_scene(full, 49 * (21 if full else 2))
    rois[:, 1:] = rois[:, 1:] // 16 * 16
    return maps, rois - np.float32([0, 0, 0, 1, 1]), torch.from_numpy(rois)


@benchmark
def ps_roi_pool_forward(full: bool) -> Job:
    maps, rois, boxes = _position_sensitive_scene(full)
    peer = Peer(partial(_vision.ps_roi_pool, planar(maps), boxes, 1 / 16, 7, 7), _first_channel_last)
    return Job(
        "R-FCN, 300 regions", {"input": maps, "rois": rois}, {"torchvision": peer}, {"spatial_scale": 1 / 16}
    )


@benchmark
def ps_roi_pool_backward(full: bool) -> Job:
    maps, rois, boxes = _position_sensitive_scene(full)
    like = planar(maps)
    grads, mapping = _vision.ps_roi_pool(like, boxes, 1 / 16, 7, 7)
    run = partial(_vision._ps_roi_pool_backward, grads, boxes, mapping, 1 / 16, 7, 7, *like.shape)
    inputs = {
        "top_grad": channel_last(grads).numpy(),
        "rois": rois,
        "mapping_channel": channel_last(mapping).numpy(),
    }
    settings = {"spatial_scale": 1 / 16, **_extents(maps)}
    return Job("R-FCN, 300 regions", inputs, {"torchvision": Peer(run, channel_last)}, settings)


def _border_scene(full: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel has a box around it."""
    height, width, channels = (50, 84, 256) if full else (8, 8, 4)
    centres = np.indices((height, width), np.float32)[::-1].reshape(2, -1).T
    boxes = np.tile(centres, 2) + uniform(2, 10, len(centres), 4) * np.float32([-1, -1, 1, 1])
    return normal(1, height, width, 4 * channels), boxes.clip(0, np.float32([width - 1, height - 1] * 2))[
        None
    ]


def _border_points(boxes: torch.Tensor, steps: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The x and y of some steps, as (border, channel or step, box)."""
    start, end = boxes[0].T[torch.tensor([[0, 0, 2, 2], [1, 1, 3, 3]])], boxes[0].T
    end = end[torch.tensor([[2, 0, 0, 2], [1, 3, 3, 1]])]
    x, y = (start[axis, :, None] + steps / 10 * (end - start)[axis, :, None] for axis in (0, 1))
    return x, y


def _border_maxima(quarters: torch.Tensor, boxes: torch.Tensor) -> torch.return_types.max:
    return _sample_clamped(quarters, *_border_points(boxes, torch.arange(11)[:, None])).max(2)


def _border_scatter(
    grads: torch.Tensor, boxes: torch.Tensor, argmax: torch.Tensor, like: torch.Tensor
) -> torch.Tensor:
    """Each channel of each border is an image of its own, with one sample for each box."""
    (x, y), (height, width) = _border_points(boxes, argmax), like.shape[2:]
    grid = torch.stack([x * (2 / (width - 1)) - 1, y * (2 / (height - 1)) - 1], -1).view(-1, 1, x.shape[2], 2)
    planes, values = like.view(-1, 1, height, width), grads.view(len(grid), 1, 1, -1)
    return torch.ops.aten.grid_sampler_2d_backward(values, planes, grid, 0, 1, True, [True, False])[
        0
    ].view_as(like)


def _quarters(maps: np.ndarray) -> torch.Tensor:
    return planar(maps).view(4, -1, *maps.shape[1:3])


def _by_box(result: torch.Tensor) -> torch.Tensor:
    return result.permute(2, 0, 1)[None]


@benchmark
def border_align_forward(full: bool) -> Job:
    maps, boxes = _border_scene(full)
    peer = Peer(
        partial(_border_maxima, _quarters(maps), torch.from_numpy(boxes)), lambda result: _by_box(result[0])
    )
    return Job("BorderDet, 50 x 84 boxes", {"input": maps, "boxes": boxes}, {OUR_TORCH: peer})


@benchmark
def border_align_backward(full: bool) -> Job:
    maps, boxes = _border_scene(full)
    grads, argmax = _border_maxima(_quarters(maps), torch.from_numpy(boxes))
    peer = Peer(partial(_border_scatter, grads, torch.from_numpy(boxes), argmax, planar(maps)), channel_last)
    inputs = {
        "grad_output": _by_box(grads).numpy(),
        "boxes": boxes,
        "argmax_idx": _by_box(argmax).int().numpy(),
    }
    return Job("BorderDet, 50 x 84 boxes", inputs, {OUR_TORCH: peer}, {"height": maps.shape[1]})


def refined_anchors(side: int) -> np.ndarray:
    """A rotated box near each pixel of a square map with a stride of 16."""
    boxes = uniform([-32, -32, 32, 32, -1.5], [32, 32, 256, 256, 1.5], 1, side, side, 5)
    boxes[..., :2] += 16 * np.indices((side, side)).transpose(1, 2, 0)
    return boxes


def _refinement(
    full: bool, maps_name: str, function: Callable[..., None], make: Callable[..., torch.Tensor]
) -> Job:
    side, channels = (64, 256) if full else (8, 8)
    maps, boxes = normal(1, side, side, channels), refined_anchors(side)
    tensors = planar(maps), torch.from_numpy(boxes)
    peer = _filling(tensors[0], make, lambda result: function(*tensors, result, 1 / 16, 5))
    settings = {"spatial_scale": 1 / 16, "points": 5}
    return Job(
        "R3Det, 64 x 64 boxes of 5 points", {maps_name: maps, "bboxes": boxes}, {"mmcv": peer}, settings
    )


@benchmark
def rotated_feature_align_forward(full: bool) -> Job:
    return _refinement(full, "input", mmcv.rotated_feature_align_forward, torch.empty_like)


@benchmark
def rotated_feature_align_backward(full: bool) -> Job:
    return _refinement(full, "top_output", mmcv.rotated_feature_align_backward, torch.zeros_like)


def _crop_scene(full: bool) -> tuple[np.ndarray, np.ndarray, Callable[[torch.Tensor], torch.Tensor]]:
    """Maps, a grid of 14 x 14 for each of a batch of regions, and torch's function of the maps."""
    maps, rois = _vgg_scene(full)
    near, far = np.split(
        rois[:128, 1:] / (8 * np.float32([maps.shape[2] - 1, maps.shape[1] - 1] * 2)) - 1, 2, axis=1
    )
    parts = np.indices((14, 14), np.float32)[::-1].transpose(1, 2, 0) / 13
    grid = near[:, None, None] + parts * (far - near)[:, None, None]
    crop = partial(grid_sample, grid=torch.from_numpy(grid).reshape(1, -1, 14, 2), align_corners=True)
    return maps, grid[..., ::-1], crop


def _layouts(maps: np.ndarray) -> dict[str, torch.Tensor]:
    return {"torch": planar(maps), "torch, channels last": torch.from_numpy(maps).permute(0, 3, 1, 2)}


@benchmark
def roi_crop_forward(full: bool) -> Job:
    maps, grid, crop = _crop_scene(full)
    peers = {
        name: Peer(partial(crop, tensor), lambda result: channel_last(result).reshape(*grid.shape[:3], -1))
        for name, tensor in _layouts(maps).items()
    }
    return Job("Faster R-CNN VGG, 128 crops", {"input": maps, "grid": grid}, peers)


@benchmark
def roi_crop_backward(full: bool) -> Job:
    maps, grid, crop = _crop_scene(full)
    grads = normal(*grid.shape[:3], maps.shape[3])
    peer = _backward(crop, planar(grads.reshape(1, -1, *grads.shape[2:])), planar(maps))
    return Job(
        "Faster R-CNN VGG, 128 crops", {"grad_output": grads, "grid": grid}, {"torch": peer}, _extents(maps)
    )
