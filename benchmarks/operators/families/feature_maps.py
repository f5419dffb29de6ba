"""Sampling and rearranging of feature maps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import mmcv.ops
import numpy as np
import torch
import torch.nn.functional as F
import torchvision
from mmcv import _ext
from mmcv.ops.multi_scale_deform_attn import multi_scale_deformable_attn_pytorch

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark, channel_last, planar
from benchmarks.scenes import normal, uniform


def backward_of(forward: Callable[..., torch.Tensor], grad: np.ndarray, *inputs: np.ndarray) -> Peer:
    """Times the backward pass alone, with all that the forward one saved for it."""
    leaves = [torch.from_numpy(array).requires_grad_() for array in inputs]
    output = forward(*leaves)
    grads = torch.from_numpy(grad).view(output.shape)
    return Peer(
        partial(torch.autograd.grad, output, leaves, grads, retain_graph=True), lambda result: result[0]
    )


LEVELS = {True: [(75, 100), (38, 50), (19, 25), (10, 13)], False: [(4, 4), (2, 2)]}
"""The sizes of the maps that attention samples, for the full job and the small one."""


def attention(levels: list[tuple[int, int]]) -> tuple[dict[str, np.ndarray], Callable[..., torch.Tensor]]:
    """An encoder layer, where each pixel is a query that looks a few pixels around itself; and mmcv's way."""
    shapes = np.int32(levels)
    areas = shapes.prod(1, np.int32)
    centres = np.vstack([(np.indices(shape).reshape(2, -1).T + 0.5) / shape for shape in shapes])
    weights = uniform(0, 1 / 8, 1, len(centres), 8, len(shapes), 4)
    points = centres[:, None, None, None] + 3 * normal(*weights.shape, 2) / shapes[:, None]
    inputs = {
        "value": normal(1, len(centres), 8, 32),
        "spatial_shapes": shapes,
        "level_start_index": areas.cumsum(dtype=np.int32) - areas,
        "sampling_loc": points[..., ::-1].astype(np.float32),
        "attn_weight": weights,
    }
    return inputs, lambda value, *rest: multi_scale_deformable_attn_pytorch(value, shapes.tolist(), *rest)


DETR = "Deformable DETR encoder, 10,005 queries"
DIFFERENTIABLE = "value", "sampling_loc", "attn_weight"


@benchmark
def ms_deform_attn_forward(full: bool) -> Job:
    inputs, attend = attention(LEVELS[full])
    tensors = [torch.from_numpy(inputs[name]) for name in DIFFERENTIABLE]
    peer = Peer(partial(attend, *tensors), lambda result: result.unflatten(2, (8, 32)))
    return Job(DETR, {f"data_{name}": array for name, array in inputs.items()}, {"mmcv": peer})


@benchmark
def ms_deform_attn_backward(full: bool) -> Job:
    inputs, attend = attention(LEVELS[full])
    grad = normal(*inputs["value"].shape, seed=1)
    peer = backward_of(attend, grad, *(inputs[name] for name in DIFFERENTIABLE))
    return Job(DETR, {**inputs, "grad_output": grad}, {"mmcv": peer})


def convolution(full: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The maps, offsets, filter and gradient of a 3 x 3 layer."""
    *places, channels = shape = (1, 38, 50, 256) if full else (1, 8, 8, 16)
    return normal(*shape), 2 * normal(*places, 18), normal(channels, 3, 3, channels), normal(*shape, seed=1)


RESNET = "ResNet-50 stage 4, 38 x 50 x 256"
# Only for DCNv1 does a peer give the gradients of the data and of the weights apart.
DCN_V1 = dict.fromkeys(["dW", "dH", "padW", "padH", "dilationW", "dilationH", "group", "deformable_group"], 1)
DCN_V1 |= {"kW": 3, "kH": 3, "im2col_step": 1}


@benchmark
def dcn_forward(full: bool) -> Job:
    maps, offset, weights, _ = convolution(full)
    inputs = {"input": maps, "offset": offset, "mask": uniform(0, 1, *maps.shape[:3], 9), "filter": weights}
    x, moves, mask, w = map(planar, inputs.values())
    peers = {
        "torchvision": Peer(
            partial(torchvision.ops.deform_conv2d, x, moves, w, padding=1, mask=mask), channel_last
        ),
        "mmcv": Peer(partial(mmcv.ops.modulated_deform_conv2d, x, moves, mask, w, None, 1, 1), channel_last),
    }
    return Job(f"DCNv2 {RESNET}", inputs, peers, {"pad": 1})


@benchmark
def dcn_backward_data(full: bool) -> Job:
    arrays = convolution(full)
    x, moves, w, grad = map(planar, arrays)

    def run() -> torch.Tensor:
        grads = torch.zeros_like(x), torch.zeros_like(moves)
        _ext.deform_conv_backward_input(x, moves, grad, *grads, w, torch.empty(0), **DCN_V1)
        return grads[0]

    inputs = dict(zip(["input", "offset", "filter", "grad_output"], arrays, strict=True))
    return Job(f"DCN {RESNET}", inputs, {"mmcv": Peer(run, channel_last)}, {"pad": 1})


@benchmark
def dcn_backward_weight(full: bool) -> Job:
    maps, offset, weights, grad = convolution(full)
    inputs = {"input": maps, "offset": offset, "grad_output": grad}
    tensors, w = [planar(array) for array in inputs.values()], planar(weights)

    def run() -> torch.Tensor:
        result = torch.zeros_like(w)
        _ext.deform_conv_backward_parameters(
            *tensors, result, torch.empty(0), torch.empty(0), scale=1, **DCN_V1
        )
        return result

    return Job(f"DCN {RESNET}", inputs, {"mmcv": Peer(run, channel_last)}, {"pad": 1, "with_bias": False})


def upsample(maps: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Carafe as one small matrix product for each pixel: four masks by its 5 x 5 window."""
    batch, height, width, channels = maps.shape
    windows = F.pad(maps, (0, 0, 2, 2, 2, 2)).unfold(1, 5, 1).unfold(2, 5, 1).permute(0, 1, 2, 4, 5, 3)
    masks = mask.view(batch, height, 2, width, 2, 25).transpose(2, 3)
    products = masks.reshape(-1, 4, 25) @ windows.reshape(-1, 25, channels)
    return products.view(batch, height, width, 2, 2, -1).transpose(2, 3).reshape(*mask.shape[:3], channels)


@benchmark
def carafe_forward(full: bool) -> Job:
    height, width, channels = (50, 84, 256) if full else (4, 4, 16)
    inputs = {
        "input": normal(1, height, width, channels),
        "mask": uniform(0, 0.08, 1, 2 * height, 2 * width, 25),
    }
    peer = Peer(partial(upsample, *map(torch.from_numpy, inputs.values())))
    return Job("FPN P4 to P3, 50 x 84 x 256", inputs, {OUR_TORCH: peer})


@benchmark
def carafe_backward(full: bool) -> Job:
    job = carafe_forward(full)
    maps, mask = job.inputs.values()
    grad = normal(*mask.shape[:3], maps.shape[3])
    return Job(
        job.size, {**job.inputs, "grad_output": grad}, {OUR_TORCH: backward_of(upsample, grad, maps, mask)}
    )


def psamask(full: bool) -> tuple[tuple[int, int, int], dict[str, int]]:
    """The distributing branch, with masks that reach every pixel. mmcv takes seconds over this."""
    batch, side = (2, 30) if full else (1, 4)
    return (batch, side, side), {"psa_type": 1, "h_mask": 2 * side - 1, "w_mask": 2 * side - 1}


def distributed(masks: torch.Tensor) -> torch.Tensor:
    """Such masks hold every pair, at even strides."""
    batch, side, _, size = masks.shape
    mask = 2 * side - 1
    strides = masks.stride(0), mask, 1, side * size - mask, size - 1
    return masks.as_strided((batch, side, side, side, side), strides, size // 2)


@benchmark
def psamask_forward(full: bool) -> Job:
    shape, settings = psamask(full)
    x = normal(*shape, settings["h_mask"] ** 2)
    peer = Peer(distributed(torch.from_numpy(x)).contiguous, lambda result: result.flatten(3))
    return Job("PSANet, 2 x 30 x 30", {"x": x}, {OUR_TORCH: peer}, settings)


@benchmark
def psamask_backward(full: bool) -> Job:
    shape, settings = psamask(full)
    dy = normal(*shape, shape[1] ** 2)
    pairs = torch.from_numpy(dy).unflatten(3, shape[1:])

    def run() -> torch.Tensor:
        masks = torch.zeros(*shape, settings["h_mask"] ** 2)
        distributed(masks).copy_(pairs)
        return masks

    return Job("PSANet, 2 x 30 x 30", {"dy": dy}, {OUR_TORCH: Peer(run)}, settings)


def shift(clips: torch.Tensor, shifts: torch.Tensor) -> torch.Tensor:
    (batch, groups), frames = shifts.shape, clips.shape[1]
    origins = torch.arange(frames)[:, None] - shifts[:, None]
    kept = origins.clamp(0, frames - 1)
    rows = (torch.arange(batch)[:, None, None] * frames + kept) * groups + torch.arange(groups)
    result = clips.view(rows.numel(), -1).index_select(0, rows.flatten())
    return result.index_fill_(0, (kept != origins).flatten().nonzero()[:, 0], 0).view(clips.shape)


@benchmark
def tin_shift_forward(full: bool) -> Job:
    clips = normal(4, 8, 64, 56 * 56) if full else normal(1, 8, 8, 16)
    shifts = np.random.default_rng(0).integers(-2, 3, (len(clips), 4), np.int32)
    peer = Peer(partial(shift, torch.from_numpy(clips), torch.from_numpy(shifts)))
    return Job(
        "TIN ResNet-50, 4 clips of 8 x 64 x 56 x 56", {"input": clips, "shifts": shifts}, {OUR_TORCH: peer}
    )


@benchmark
def tin_shift_backward(full: bool) -> Job:
    job = tin_shift_forward(full)
    return replace(job, inputs={"grad_output": job.inputs["input"], "shifts": job.inputs["shifts"]})


def chosen_pixels(full: bool) -> tuple[tuple[int, int, int], dict[str, np.ndarray]]:
    """The shape of a map, and a tenth of its pixels."""
    shape = (256, 100, 152) if full else (16, 10, 10)
    rows, columns = np.nonzero(uniform(0, 1, *shape[1:]) < 0.1)
    return shape, {"mask_h_idx": rows.astype(np.int32), "mask_w_idx": columns.astype(np.int32)}


ANCHORING = "Guided Anchoring, a tenth of 100 x 152 x 256"


@benchmark
def masked_im2col_forward(full: bool) -> Job:
    (channels, height, width), pixels = chosen_pixels(full)
    feature = normal(1, channels, height, width)
    planes, ys, xs = map(torch.from_numpy, (feature[0], *pixels.values()))
    taps = (torch.arange(3)[:, None] * (width + 2) + torch.arange(3)).view(-1, 1)

    def run() -> torch.Tensor:
        places = (taps + ys * (width + 2) + xs).view(1, -1).expand(channels, -1)
        return F.pad(planes, (1, 1, 1, 1)).flatten(1).gather(1, places).view(-1, len(ys))

    return Job(ANCHORING, {"feature": feature, **pixels}, {OUR_TORCH: Peer(run)})


@benchmark
def masked_col2im_forward(full: bool) -> Job:
    (channels, height, width), pixels = chosen_pixels(full)
    inputs = {"col": normal(channels, len(pixels["mask_h_idx"])), **pixels}
    values, ys, xs = map(torch.from_numpy, inputs.values())

    def run() -> torch.Tensor:
        places = (ys.long() * width + xs).expand(channels, -1)
        return torch.zeros(channels, height * width).scatter_(1, places, values).view(1, -1, height, width)

    return Job(ANCHORING, inputs, {OUR_TORCH: Peer(run)}, {"height": height, "width": width})


def filter_turns() -> np.ndarray:
    """Where each tap of a 3 x 3 filter goes in each of eight turns."""
    ring = np.int32([1, 2, 3, 6, 9, 8, 7, 4])
    table = np.full((9, 8), 5, np.int32)
    table[ring - 1] = np.stack([np.roll(ring, -turn) for turn in range(8)], 1)
    return table.reshape(1, 3, 3, 8)


@benchmark
def active_rotated_filter_forward(full: bool) -> Job:
    filters = normal(*((32, 256) if full else (4, 4)), 1, 3, 3)
    inputs = {"input": filters, "indices": filter_turns()}
    peer = Peer(partial(mmcv.ops.active_rotated_filter, *map(torch.from_numpy, inputs.values())))
    return Job("S2ANet, 32 x 256 filters, 8 turns", inputs, {"mmcv": peer})
