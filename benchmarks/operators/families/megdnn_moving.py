"""MegDNN's operators that rearrange, repeat, pad and index."""

from functools import partial

import numpy as np
import torch
from torch.nn import functional

from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal

_MAPS = "ResNet-50 activations, 6.4 M"
_TABLE = "16,384 of 30,522 embeddings of 768"
_FRAME = {f"{end}_offset_dim{axis}": 1 for end in ("front", "back") for axis in (2, 3)}
_TWICE = (1, 1, 2, 2)


def _maps(full: bool, side: int = 56) -> tuple[np.ndarray, torch.Tensor]:
    array = normal(32, 64, side, side) if full else normal(1, 8, 4, 4)
    return array, torch.from_numpy(array)


def _indices(extent: int, *shape: int, seed: int = 0) -> tuple[np.ndarray, torch.Tensor]:
    array = np.random.default_rng([seed, *shape]).integers(extent, size=shape, dtype=np.int32)
    return array, torch.from_numpy(array).long()


def _peers(in_torch, in_numpy) -> dict[str, Peer]:
    return {"torch": Peer(in_torch), "NumPy": Peer(in_numpy)}


@benchmark
def transpose(full: bool) -> Job:
    src = normal(3072, 2048) if full else normal(16, 16)
    peers = _peers(torch.from_numpy(src).T.contiguous, src.T.copy)
    return Job("3072 x 2048", {"src": src}, peers)


@benchmark
def relayout(full: bool) -> Job:
    src, tensor = _maps(full)
    return Job(_MAPS, {"src": src}, _peers(tensor.clone, src.copy))


@benchmark
def relayout_format(full: bool) -> Job:
    src, _ = _maps(full)
    blocks = np.moveaxis(src.reshape(len(src), -1, 4, *src.shape[2:]), 2, 4)
    peers = _peers(torch.from_numpy(blocks).contiguous, blocks.copy)
    return Job(f"{_MAPS}, to NCHW4", {"src": src}, peers, {"mode": "nchw_nchw4"})


@benchmark
def param_pack_concat(full: bool) -> Job:
    sizes = [768 * 768] * 4 + [768 * 3072] * 2 + [768] * 9 + [3072] if full else [16] * 4
    parts = [normal(size, seed=seed) for seed, size in enumerate(sizes * (2 if full else 1))]
    offsets = np.cumsum([count for part in parts for count in (0, part.size)], dtype=np.int32)
    inputs = {f"srcs[{index}]": part for index, part in enumerate(parts)} | {"offsets": offsets}
    peers = _peers(partial(torch.cat, list(map(torch.from_numpy, parts))), partial(np.concatenate, parts))
    return Job("two BERT layers: 32 tensors, 14 M", inputs, peers)


@benchmark
def tile(full: bool) -> Job:
    src, tensor = _maps(full, 28)
    peers = _peers(partial(tensor.repeat, _TWICE), partial(np.tile, src, _TWICE))
    return Job(_MAPS, {"src": src}, peers, {"times": _TWICE})


@benchmark
def repeat(full: bool) -> Job:
    src, tensor = _maps(full, 28)
    peers = _peers(
        partial(functional.interpolate, tensor, scale_factor=2), lambda: src.repeat(2, 3).repeat(2, 2)
    )
    return Job(_MAPS, {"src": src}, peers, {"times": _TWICE})


def _sum_of_four(diff: np.ndarray, halves: tuple[slice, slice]) -> Job:
    def total(maps):
        rows = maps[:, :, halves[0]] + maps[:, :, halves[1]]
        return rows[..., halves[0]] + rows[..., halves[1]]

    peers = _peers(partial(total, torch.from_numpy(diff)), partial(total, diff))
    return Job(_MAPS, {"diff": diff}, peers, {"times": _TWICE})


@benchmark
@our_peers
def tile_backward(full: bool) -> Job:
    diff, _ = _maps(full)
    return _sum_of_four(diff, (slice(half := diff.shape[2] // 2), slice(half, None)))


@benchmark
@our_peers
def repeat_backward(full: bool) -> Job:
    return _sum_of_four(_maps(full)[0], (slice(0, None, 2), slice(1, None, 2)))


@benchmark
def padding(full: bool) -> Job:
    src, tensor = _maps(full)
    widths = [(0, 0), (0, 0), (1, 1), (1, 1)]
    peers = _peers(
        partial(functional.pad, tensor, [1] * 4, "reflect"), partial(np.pad, src, widths, "reflect")
    )
    return Job(f"{_MAPS}, reflected", {"src": src}, peers, _FRAME | {"padding_mode": "reflect"})


@benchmark
def padding_backward(full: bool) -> Job:
    src, tensor = _maps(full, 58)
    inner = tensor[..., 1:-1, 1:-1].contiguous()
    peers = {"torch": Peer(partial(torch.ops.aten.reflection_pad2d_backward, tensor, inner, [1] * 4))}
    return Job(f"{_MAPS}, reflected", {"src": src}, peers, _FRAME | {"padding_mode": "reflect"})


def _classes(full: bool) -> tuple[np.ndarray, np.ndarray, torch.Tensor]:
    """Scores, and a class for each pixel."""
    images, side = (8, 512) if full else (1, 4)
    index, places = _indices(8, images, side, side)
    return normal(images, 8, side, side), index, places[:, None]


@benchmark
def indexing_one_hot(full: bool) -> Job:
    src, index, places = _classes(full)
    peers = _peers(
        partial(torch.from_numpy(src).gather, 1, places), partial(np.take_along_axis, src, places.numpy(), 1)
    )
    return Job("2 M pixels of 8 classes", {"src": src, "index": index}, peers, {"axis": 1})


@benchmark
def indexing_set_one_hot(full: bool) -> Job:
    data, index, places = _classes(full)
    sub = normal(*places.shape)
    peers = {"torch": Peer(partial(torch.from_numpy(data).scatter, 1, places, torch.from_numpy(sub)))}
    return Job("2 M pixels of 8 classes", {"data": data, "index": index, "sub": sub}, peers, {"axis": 1})


def _warp(full: bool) -> tuple[np.ndarray, np.ndarray, tuple[torch.Tensor, ...]]:
    side = 2048 if full else 8
    map, places = _indices(side, side, side, 2)
    return normal(side, side), map, tuple(axis.contiguous() for axis in places.unbind(2))


@benchmark
def indexing_remap(full: bool) -> Job:
    src, map, places = _warp(full)
    tensor, arrays = torch.from_numpy(src), tuple(axis.numpy() for axis in places)
    return Job(
        "4 M random pixels", {"src": src, "map": map}, _peers(lambda: tensor[places], lambda: src[arrays])
    )


@benchmark
@our_peers
def indexing_remap_backward(full: bool) -> Job:
    diff, map, (rows, columns) = _warp(full)
    flat, values = (rows * len(diff) + columns).view(-1), torch.from_numpy(diff).view(-1)
    peers = {"torch": Peer(lambda: torch.zeros(diff.size).scatter_add_(0, flat, values).view(diff.shape))}
    return Job("4 M random pixels", {"diff": diff, "map": map}, peers, {"grad_shape": diff.shape})


def _embeddings(full: bool, change: str | None) -> Job:
    rows, count, width = (30_522, 16_384, 768) if full else (16, 8, 16)
    data, value = normal(rows, width), normal(count, width)
    index = np.random.default_rng(0).permutation(rows)[:count]
    tensor, places, inputs = torch.from_numpy(data), torch.from_numpy(index), {"index[0]": np.int32(index)}
    if change is None:
        peers = _peers(partial(tensor.index_select, 0, places), partial(data.take, index, 0))
        return Job(_TABLE, {"src": data, **inputs}, peers)
    peers = {"torch": Peer(partial(getattr(tensor, change), 0, places, torch.from_numpy(value)))}
    return Job(_TABLE, {"data": data, "value": value, **inputs}, peers)


@benchmark
def indexing_multi_axis_vec(full: bool) -> Job:
    return _embeddings(full, None)


@benchmark
def indexing_set_multi_axis_vec(full: bool) -> Job:
    return _embeddings(full, "index_copy")


@benchmark
def indexing_incr_multi_axis_vec(full: bool) -> Job:
    return _embeddings(full, "index_add")


def _mesh(full: bool, *, batched: bool, adds: bool | None = None) -> Job:
    """Three quarters of the rows and of the columns, in any order."""
    images, side = (16, 768) if full else (2, 8)
    random, count = np.random.default_rng(0), side * 3 // 4
    picks = random.random((2, images if batched else 1, side)).argsort()[..., :count]
    data, value = normal(images, side, side), normal(images, count, count)
    inputs = {f"desc[{k}]": np.int32(pick if batched else pick[0]) for k, pick in enumerate(picks)}
    places = np.arange(images)[:, None, None], picks[0][:, :, None], picks[1][:, None]
    tensor, index = torch.from_numpy(data), tuple(map(torch.from_numpy, places))
    size, settings = "16 x 576 x 576 of 768 x 768", {"axes": (1, 2)}
    if adds is None:
        rows, columns = index[1].expand(images, count, side), index[2].expand(images, count, count)
        peers = _peers(lambda: tensor.gather(1, rows).gather(2, columns), lambda: data[places])
        return Job(size, {"src": data, **inputs}, peers, settings)
    flat = (index[1] * side + index[2]).view(-1, count * count).expand(images, -1)
    put, values = torch.scatter_add if adds else torch.scatter, torch.from_numpy(value).view(images, -1)
    peers = {"torch": Peer(lambda: put(tensor.view(images, -1), 1, flat, values).view(data.shape))}
    return Job(size, {"data": data, "value": value, **inputs}, peers, settings)


@benchmark
@our_peers
def mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=False)


@benchmark
@our_peers
def set_mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=False, adds=False)


@benchmark
@our_peers
def incr_mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=False, adds=True)


@benchmark
@our_peers
def batched_mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=True)


@benchmark
@our_peers
def batched_set_mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=True, adds=False)


@benchmark
@our_peers
def batched_incr_mesh_indexing(full: bool) -> Job:
    return _mesh(full, batched=True, adds=True)
