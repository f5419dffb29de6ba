"""MegDNN's arithmetic. Where memory is the limit, the peers write into arrays that they already have."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import torch

from benchmarks.operators.jobs import Job, Peer, benchmark, our_peers
from benchmarks.scenes import normal
from mlupool import cnrt, megdnn

STEM = "ResNet-50 stem, 25.7 M"
_FLOW = "PWC-Net, 4 x 64 x 96 x 128"
_REACH = 4


def stem(full: bool, seed: int = 0) -> np.ndarray:
    return normal(32, 64, 112, 112, seed=seed) if full else normal(1, 64, 4, 4, seed=seed)


def peers(
    with_torch: Callable[..., object], with_numpy: Callable[..., object], *arrays: np.ndarray
) -> dict[str, Peer]:
    return {
        "torch": Peer(partial(with_torch, *map(torch.from_numpy, arrays))),
        "NumPy": Peer(partial(with_numpy, *arrays)),
    }


@benchmark
def elemwise(full: bool) -> Job:
    x, y = stem(full), stem(full, 1)
    both = peers(lambda x, y, out: torch.add(x, y, out=out), np.add, x, y, np.empty_like(x))
    return Job(f"{STEM}, ADD", {"src[0]": x, "src[1]": y}, both, {"mode": "add"})


@benchmark
def pow_c(full: bool) -> Job:
    x = stem(full)
    both = peers(lambda x, out: torch.square(x, out=out), np.square, x, np.empty_like(x))
    return Job(f"{STEM}, squared", {"src": x}, both, {"exp": 2.0})


@benchmark
def add_update(full: bool) -> Job:
    x, y = stem(full), stem(full, 1)
    both = peers(
        lambda x, y, out: torch.add(x, y, alpha=-0.1, out=out),
        lambda x, y, out: np.add(x, np.multiply(y, -0.1, out), out),
        *(x, y, np.empty_like(x)),
    )
    return Job(STEM, {"dst": x, "delta": y}, both, {"beta": -0.1})


@benchmark
def type_cvt(full: bool) -> Job:
    x = stem(full)
    both = peers(torch.Tensor.copy_, lambda out, x: np.positive(x, out), np.empty(x.shape, np.float16), x)
    widened = {name: Peer(peer.run, np.float32) for name, peer in both.items()}
    return Job(f"{STEM}, to half", {"src": x}, widened, {"dst_dtype": "half"})


def _on_device(opr: megdnn.Fill | megdnn.Eye | megdnn.Linspace, *shape: int) -> Callable[[], None]:
    layout = megdnn.TensorLayout(shape)
    dst = megdnn.TensorND(cnrt.cnrtMalloc(len(layout.span()))[1], layout)

    def run() -> None:
        opr.exec(dst)
        cnrt.CNRT_CHECK(cnrt.cnrtSyncDevice())

    run()  # Touches the pages.
    return run


@benchmark
def fill(full: bool) -> Job:
    out = stem(full)
    both = peers(lambda out: out.fill_(2.5), lambda out: out.fill(2.5) or out, out)
    ours = _on_device(megdnn.Fill(param=megdnn.Fill.Param(2.5)), *out.shape)
    return Job(STEM, {}, both, {"value": 2.5, "shape": out.shape}, on_device=ours)


@benchmark
def eye(full: bool) -> Job:
    side = 5000 if full else 32
    out = np.empty((side, side), np.float32)
    both = peers(
        lambda out: torch.eye(side, out=out), lambda out: out.fill(0) or np.fill_diagonal(out, 1) or out, out
    )
    return Job(
        "5,000 x 5,000", {}, both, {"shape": out.shape}, on_device=_on_device(megdnn.Eye(), side, side)
    )


@benchmark
def linspace(full: bool) -> Job:
    num = 25_000_000 if full else 1024
    both = peers(
        lambda out: torch.linspace(0, 1, num, out=out),
        lambda _: np.linspace(0, 1, num, dtype=np.float32),
        np.empty(num, np.float32),
    )
    return Job("25 M", {}, both, {"num": num}, on_device=_on_device(megdnn.Linspace(), num))


def _flow(full: bool) -> tuple[dict[str, np.ndarray], list[tuple[slice, ...]]]:
    """The tensors, and where each displacement lies in a padded image."""
    n, c, h, w = (4, 64, 96, 128) if full else (1, 4, 4, 8)
    places = product(range(2 * _REACH + 1), repeat=2)
    windows = [np.s_[:, :, p : p + h, q : q + w] for p, q in places]
    images = {"data1": normal(n, c, h, w), "data2": normal(n, c, h, w, seed=1)}
    return {"diff": normal(n, len(windows), h, w), **images}, windows


def _flow_job(tensors: dict[str, np.ndarray], run: Callable[..., torch.Tensor]) -> Job:
    peer = Peer(partial(run, *map(torch.from_numpy, tensors.values())))
    return Job(_FLOW, tensors, {"torch": peer}, {"max_displacement": _REACH, "pad_size": _REACH})


_pad = partial(torch.nn.functional.pad, pad=[_REACH] * 4)


@benchmark
@our_peers
def correlation(full: bool) -> Job:
    tensors, windows = _flow(full)
    del tensors["diff"]

    def run(data1: torch.Tensor, data2: torch.Tensor) -> torch.Tensor:
        padded = _pad(data2)
        return torch.stack([(data1 * padded[window]).mean(1) for window in windows], 1)

    return _flow_job(tensors, run)


@benchmark
@our_peers
def correlation_backward_data1(full: bool) -> Job:
    tensors, windows = _flow(full)

    def run(diff: torch.Tensor, data1: torch.Tensor, data2: torch.Tensor) -> torch.Tensor:
        padded, grad = _pad(data2), torch.zeros_like(data1)
        for pair, window in enumerate(windows):
            grad.addcmul_(diff[:, pair, None], padded[window], value=1 / data1.shape[1])
        return grad

    return _flow_job(tensors, run)


@benchmark
@our_peers
def correlation_backward_data2(full: bool) -> Job:
    tensors, windows = _flow(full)

    def run(diff: torch.Tensor, data1: torch.Tensor, data2: torch.Tensor) -> torch.Tensor:
        grad = _pad(torch.zeros_like(data2))
        for pair, window in enumerate(windows):
            grad[window].addcmul_(diff[:, pair, None], data1, value=1 / data1.shape[1])
        return grad[windows[len(windows) // 2]]

    return _flow_job(tensors, run)
