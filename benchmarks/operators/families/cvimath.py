"""cvimath's device functions. For those that read tables, the peers compute the true function in bf16."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from ml_dtypes import bfloat16
from torch.nn import functional

from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal, uniform

_TABLES_ERROR = 1e-2


def to_torch(array: np.ndarray) -> torch.Tensor:
    if array.dtype == bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def in_torch(function: Callable[..., Any], *arrays: np.ndarray) -> Peer:
    def as_ours(result: torch.Tensor) -> torch.Tensor:
        return result.float() if result.is_floating_point() else result

    return Peer(partial(function, *map(to_torch, arrays)), as_ours)


def numbers(full: bool, low: float = -4, seed: int = 0) -> np.ndarray:
    """Below 32 MiB, from which a peer would get fresh pages for each result."""
    return uniform(low, 4, *((3, 64, 256, 256) if full else (1, 1, 16, 16)), seed=seed).astype(bfloat16)


def on_numbers(function: Callable[..., Any], **inputs: np.ndarray) -> Job:
    """NumPy computes bf16 one element at a time, so torch is the only peer."""
    peers = {"torch": in_torch(function, *inputs.values())}
    return Job("bf16, 12.6 M", inputs, peers, mismatch=_TABLES_ERROR)


def each(function: Callable[..., Any], dtype: torch.dtype = torch.bfloat16, **inputs: np.ndarray) -> Job:
    """torch writes to an `out` that it has already, and so pays for no fresh pages."""
    out = torch.empty(next(iter(inputs.values())).shape, dtype=dtype)
    return on_numbers(partial(function, out=out), **inputs)


def converted(x: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    return out.copy_(x)


def compared(full: bool, comparison: Callable[..., Any], **settings: Any) -> Job:
    x = numbers(full).astype(np.float32).round().astype(bfloat16) + bfloat16(0)
    job = each(lambda x, out: comparison(x, 0, out=out), tl_ifmap=x)
    job.settings.update(settings)
    return job


@benchmark
def emit_sqrt(full: bool) -> Job:
    return each(torch.sqrt, tl_ifmap=numbers(full, 0.1))


@benchmark
def emit_reciprocal(full: bool) -> Job:
    return each(torch.reciprocal, tl_ifmap=numbers(full, 0.1))


@benchmark
def emit_sigmoid(full: bool) -> Job:
    return each(torch.sigmoid, tl_ifmap=numbers(full))


@benchmark
def atan_emit(full: bool) -> Job:
    return each(torch.atan, tl_ifmap=numbers(full))


@benchmark
def atan2_merge_emit(full: bool) -> Job:
    return each(torch.atan2, y=numbers(full), x=numbers(full, seed=1))


@benchmark
@our_peers
def atan2_fast_degree_emit(full: bool) -> Job:
    return each(
        lambda y, x, out: torch.atan2(y, x, out=out).rad2deg_(), y=numbers(full), x=numbers(full, seed=1)
    )


@benchmark
def emit_0_idx(full: bool) -> Job:
    return compared(full, torch.eq)


@benchmark
def emit_neg_idx(full: bool) -> Job:
    return compared(full, torch.lt)


@benchmark
def emit_pos_idx(full: bool) -> Job:
    return compared(full, torch.ge)


@benchmark
def emit_mask(full: bool) -> Job:
    return compared(full, torch.gt, mask="gt_0")


@benchmark
def emit_0_1_revert_input(full: bool) -> Job:
    return each(partial(torch.sub, 1), tl_ifmap=(numbers(full).view(np.int16) < 0).astype(bfloat16))


@benchmark
def s2s_fp32_bf16(full: bool) -> Job:
    return each(converted, gaddr_fp32=numbers(full).astype(np.float32))


@benchmark
def bf16_fp32(full: bool) -> Job:
    return each(converted, torch.float32, tg_bf16=numbers(full))


def on_frames(full: bool, rule: Callable[..., Any], names: str, **more: Any) -> Job:
    """`rule` takes NumPy or torch, and then the images. `more` has the settings, and the constants of a channel."""
    random, shape = np.random.default_rng(0), (4, 3, 1080, 1920) if full else (1, 1, 16, 16)
    images = {
        name: random.integers(2 if "mask" in name else 256, size=shape, dtype=np.uint8)
        for name in names.split()
    }
    peers = {
        "torch": in_torch(partial(rule, torch), *images.values()),
        "NumPy": Peer(partial(rule, np, *images.values())),
    }
    for name in [name for name in more if name.startswith("tl_")]:
        images[name] = np.int8(more.pop(name)).reshape(-1, 1, 1, 1).repeat(shape[1], 1)
    return Job("4 colour frames of 1080p", images, peers, more)


def select(library: Any, mask: Any, new: Any, old: Any) -> Any:
    """Three vectorized passes, which beat `where` on a mask that no branch predicts."""
    change = new - old
    change *= mask.view(library.uint8)
    change += old
    return change


def by_mask(library: Any, new: Any, mask: Any, old: Any) -> Any:
    return select(library, mask, new, old)


def by_two(library: Any, new: Any, mask: Any, tbl: Any, old: Any) -> Any:
    return select(library, mask & (tbl.view(library.int8) < 20).view(library.uint8), new, old)


@benchmark
@our_peers
def set_image_by_u8mask(full: bool) -> Job:
    return on_frames(full, by_mask, "tl_ifmap tl_mask tl_ofmap")


@benchmark
@our_peers
def set_image_by_u8mask_dp(full: bool) -> Job:
    return on_frames(full, by_mask, "tl_ifmap tl_mask tl_ofmap", tl_kernel=[-1], tl_bias=[1, 0])


@benchmark
@our_peers
def set_image_by_two_info_i8(full: bool) -> Job:
    return on_frames(full, by_two, "tl_ifmap tl_mask tl_update_tbl tl_ofmap", threshold=20)


@benchmark
@our_peers
def set_image_by_two_info_i8_dp(full: bool) -> Job:
    return on_frames(
        full, by_two, "tl_ifmap tl_mask tl_update_tbl tl_ofmap", tl_kernel=[1], tl_threshold=[-20, -1]
    )


@benchmark
@our_peers
def set_image_by_two_info_u8(full: bool) -> Job:
    def rule(library: Any, new: Any, tbl: Any, old: Any) -> Any:
        return select(library, tbl >= 150, new, old)

    return on_frames(full, rule, "tl_ifmap tl_update_tbl tl_ofmap", threshold=150)


@benchmark
@our_peers
def gen_image_diff(full: bool) -> Job:
    return on_frames(
        full, lambda library, a, b: library.maximum(a, b) - library.minimum(a, b), "tl_ifmap tl_ifmap2"
    )


@benchmark
@our_peers
def blend_image_by_tbl(full: bool) -> Job:
    def rule(library: Any, new: Any, tbl: Any, old: Any) -> Any:
        first, second = (library.asarray(one, dtype=library.int16) for one in (old, new))
        mixed = library.asarray((200 * first + 56 * second) >> 8, dtype=library.uint8)
        return select(library, tbl.view(library.int8) > 9, mixed, old)

    return on_frames(full, rule, "tl_ifmap tl_update_tbl tl_ofmap", threshold=9, w1=200, w2=56)


@benchmark
@our_peers
def update_tbl_by_threshold(full: bool) -> Job:
    def rule(library: Any, tbl: Any, old: Any) -> Any:
        mask, stays = (one.view(library.uint8) for one in (tbl >= 130, old.view(library.int8) >= 20))
        select(library, mask, old + (old != 127).view(library.uint8), (old - 1) * stays)
        return mask

    return on_frames(full, rule, "tl_update_tbl tl_ofmap", threshold_a=130, threshold_b=20)


@benchmark
def reduce_hw_mul(full: bool) -> Job:
    signs = np.copysign(1, normal(1, 3072, 64, 64) if full else normal(1, 4, 8, 8)).astype(bfloat16)
    return on_numbers(lambda x: x.flatten(2).prod(2)[..., None, None], mp_tl_mulsum=signs)


@benchmark
def upsample2d(full: bool) -> Job:
    x = numbers(full)[:1, :48]
    job = on_numbers(partial(functional.interpolate, scale_factor=2), tl_input=x)
    job.inputs["tl_weight"] = np.ones((1, x.shape[1], 2, 2), bfloat16)
    return job


@benchmark
def gemm(full: bool) -> Job:
    side = 2048 if full else 8
    lhs, rhs = (normal(side, side, seed=seed).astype(bfloat16) for seed in range(2))
    return Job(
        "bf16, 2048 cubed", {"lhs_gaddr": lhs, "rhs_gaddr": rhs}, {"torch": in_torch(torch.mm, lhs, rhs)}
    )
