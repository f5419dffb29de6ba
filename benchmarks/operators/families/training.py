"""Normalization, losses and optimizers. Torch's own steps of SyncBatchNorm run only on a GPU.

Where they can, the peers write into buffers that they keep: at these sizes, fresh pages would cost them more than
the work.
"""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import torch
from ml_dtypes import bfloat16
from torch.nn.functional import pad, softplus
from torchvision.ops import sigmoid_focal_loss

from benchmarks.operators.jobs import OUR_TORCH, Job, Peer, benchmark, channel_last, our_peers
from benchmarks.scenes import normal, uniform

RESNET = "ResNet-50 activations, 32 x 56 x 56 x 256"
EPS = 1e-5


def tensors(inputs: dict[str, np.ndarray]) -> list[torch.Tensor]:
    return [torch.from_numpy(array) for array in inputs.values()]


def activations(full: bool, names: str, vectors: str) -> dict[str, np.ndarray]:
    """Tensors with the first names, and a value for each of their channels under the second."""
    shape = (32, 56, 56, 256) if full else (2, 4, 4, 32)
    return {name: normal(*shape, seed=seed) for seed, name in enumerate(names.split())} | {
        name: uniform(0.5, 2, shape[-1], seed=seed) for seed, name in enumerate(vectors.split())
    }


def in_both_layouts(
    run: Callable[..., Any], *images: torch.Tensor, as_ours: Callable[[Any], Any] = Peer.as_ours
) -> dict[str, Peer]:
    views = [image.permute(0, 3, 1, 2) for image in images]
    return {
        "torch, NHWC": Peer(partial(run, *views), as_ours),
        "torch, NCHW": Peer(partial(run, *[view.contiguous() for view in views]), as_ours),
    }


@benchmark
def sync_batch_norm_stats(full: bool) -> Job:
    inputs = activations(full, "x", "")
    run = partial(torch.batch_norm_update_stats, running_mean=None, running_var=None, momentum=0.1)
    return Job(RESNET, inputs, in_both_layouts(run, *tensors(inputs), as_ours=itemgetter(0)))


@benchmark
def sync_batch_norm_gather_stats_with_counts(full: bool) -> Job:
    devices, channels = (64, 2048) if full else (2, 32)
    inputs = {
        "mean_all": normal(devices, channels),
        "invstd_all": uniform(0.5, 2, devices, channels),
        "count_all": np.full(devices, 32 * 7 * 7, np.float32),
        "moving_mean": normal(channels),
        "moving_var": uniform(0.5, 2, channels),
    }
    means, invstds, counts, moving_mean, moving_var = tensors(inputs)

    def gather() -> tuple[torch.Tensor, ...]:
        total = counts.sum().item()
        shares = counts / total
        mean = shares @ means
        padded = shares @ invstds.pow(-2).add_((means - mean).square_())
        unbiased = (padded - EPS) * (total / (total - 1))
        return mean, padded.rsqrt(), moving_mean.lerp(mean, 0.1), moving_var.lerp(unbiased, 0.1)

    return Job("ResNet-50 on 64 devices, 2,048 channels", inputs, {OUR_TORCH: Peer(gather, itemgetter(0))})


@benchmark
def sync_batch_norm_elemt(full: bool) -> Job:
    inputs = activations(full, "x", "mean invstd filter bias")
    x, mean, invstd, filter, bias = tensors(inputs)
    statistics, y = (mean, invstd**-2 - EPS), torch.empty_like(x).permute(0, 3, 1, 2)
    outputs = y, torch.empty(0), torch.empty(0)
    run = partial(
        torch.native_batch_norm,
        x.permute(0, 3, 1, 2),
        filter,
        bias,
        *statistics,
        False,
        0.1,
        EPS,
        out=outputs,
    )
    return Job(RESNET, inputs, {"torch": Peer(run, lambda _: channel_last(y))})


@benchmark
def sync_batch_norm_backward_reduce(full: bool) -> Job:
    inputs = activations(full, "dz x", "mean invstd")
    dz, x, mean, invstd = tensors(inputs)

    def run(dz: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
        saved = invstd, None, None, mean, invstd
        return torch.ops.aten.native_batch_norm_backward(dz, x, *saved, True, EPS, [False, True, True])[1]

    return Job(RESNET, inputs, in_both_layouts(run, dz, x))


def backward_elemt(inputs: dict[str, np.ndarray], count: int) -> Job:
    dy, x, mean, invstd, filter, sum_dy, sum_dy_xmu, *_ = tensors(inputs)
    dx = torch.empty_like(x)

    def run() -> torch.Tensor:
        gain = invstd * filter
        slope = -sum_dy_xmu / count * invstd**2 * gain
        return torch.addcmul(-sum_dy / count * gain - mean * slope, x, slope, out=dx).addcmul_(dy, gain)

    return Job(RESNET, inputs, {OUR_TORCH: Peer(run)})


@benchmark
def sync_batch_norm_backward_elemt(full: bool) -> Job:
    return backward_elemt(activations(full, "diff_y x", "mean invstd filter mean_dy mean_dy_xmu"), 1)


@benchmark
def sync_batch_norm_backward_elemt_v2(full: bool) -> Job:
    inputs = activations(full, "diff_y x", "mean invstd filter sum_dy sum_dy_xmu")
    return backward_elemt(inputs | {"count": np.int32([8, 8])}, 16)


@benchmark
@our_peers
def adam_w(full: bool) -> Job:
    shape = (4096, 4096) if full else (1024,)
    state = {"param": normal(*shape), "momentum": normal(*shape, seed=1), "velocity": uniform(0.5, 2, *shape)}
    grad = normal(*shape, seed=2).astype(bfloat16)
    their_grad = torch.from_numpy(grad.astype(np.float32)).bfloat16()
    param, momentum, velocity = (tensor.clone() for tensor in tensors(state))
    wide_grad, param_h, steps = torch.empty(shape), torch.empty_like(their_grad), [torch.tensor(1.0)]
    settings = {"lr": 0.1, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01}

    def step() -> torch.Tensor:
        lists = [param], [wide_grad.copy_(their_grad)], [momentum], [velocity], [], steps
        torch._fused_adamw_(*lists, **settings, eps=1e-8, amsgrad=False, maximize=False)
        param_h.copy_(param)
        return param

    inputs = {**state, "param_h": state["param"].astype(bfloat16), "grad": grad}
    peers = {"torch, fused and in place": Peer(step)}
    return Job("a 4,096 x 4,096 matrix of LLaMA-7B", inputs, peers, settings | {"bias1": 0.1, "bias2": 0.001})


def anchors(full: bool) -> tuple[str, dict[str, np.ndarray], torch.Tensor, torch.Tensor]:
    """The size, our inputs, and torch's logits and one-hot targets."""
    count, classes = (120_087, 80) if full else (64, 20)
    target = np.minimum(uniform(0, 100 * classes, count), classes).astype(np.int32)
    logits = 2 * normal(count, classes) - 4
    one_hot = torch.from_numpy(target[:, None] == np.arange(classes)).float()
    return (
        "RetinaNet, 120,087 anchors x 80",
        {"input": logits, "target": target},
        torch.from_numpy(logits),
        one_hot,
    )


@benchmark
def focal_loss_sigmoid_forward(full: bool) -> Job:
    size, inputs, logits, one_hot = anchors(full)
    signs, alphas = 1 - 2 * one_hot, 0.75 - 0.5 * one_hot
    errors, entropy = torch.empty_like(logits), torch.empty_like(logits)

    def vectorized() -> torch.Tensor:
        softplus(torch.mul(logits, signs, out=errors), out=entropy)
        return entropy.mul_(errors.sigmoid_().square_()).mul_(alphas)

    return Job(
        size,
        inputs,
        {"torchvision": Peer(partial(sigmoid_focal_loss, logits, one_hot)), OUR_TORCH: Peer(vectorized)},
    )


@benchmark
def focal_loss_sigmoid_backward(full: bool) -> Job:
    size, inputs, logits, one_hot = anchors(full)
    signs, factors = 1 - 2 * one_hot, 2 * (0.75 - one_hot)
    errors, entropy = torch.empty_like(logits), torch.empty_like(logits)

    def vectorized() -> torch.Tensor:
        softplus(torch.mul(logits, signs, out=errors), out=entropy)
        p = errors.sigmoid_()
        return entropy.addcmul_(entropy, p, value=-1).add_(p, alpha=0.5).mul_(p.square_()).mul_(factors)

    return Job(size, inputs, {OUR_TORCH: Peer(vectorized)})


SWITCH = "Switch-Base, 16,384 tokens x 768, 8 experts"
EXPERTS = 8


def routing(full: bool) -> tuple[dict[str, np.ndarray], int, torch.Tensor]:
    """Our inputs, the capacity, and each token's slot. No token is dropped, which spares torch a mask."""
    tokens, hidden, capacity = (16_384, 768, 2560) if full else (32, 64, 5)
    order = np.random.default_rng(0).permutation(tokens).astype(np.int32)
    locations, indices = np.divmod(order, EXPERTS)
    inputs = {
        "gates": uniform(0, 1, tokens),
        "indices": indices,
        "locations": locations,
        "input": normal(tokens, hidden),
        "dispatch": normal(EXPERTS * capacity, hidden),
    }
    return inputs, capacity, torch.from_numpy(indices * capacity + locations).long()


@benchmark
def moe_dispatch_forward(full: bool) -> Job:
    inputs, capacity, slots = routing(full)
    gates, _, _, input, dispatch = tensors(inputs)
    del inputs["dispatch"]

    def run() -> torch.Tensor:
        owners = torch.zeros(len(dispatch), dtype=torch.long).index_copy_(0, slots, torch.arange(len(slots)))
        scales = torch.zeros(len(dispatch)).index_copy_(0, slots, gates)
        return torch.index_select(input, 0, owners, out=dispatch).mul_(scales[:, None])

    return Job(SWITCH, inputs, {OUR_TORCH: Peer(run)}, {"capacity": capacity, "num_experts": EXPERTS})


@benchmark
def moe_dispatch_backward_data(full: bool) -> Job:
    inputs, _, slots = routing(full)
    gates, *_, rows, dispatch = tensors(inputs)
    del inputs["input"]
    peer = Peer(lambda: torch.index_select(dispatch, 0, slots, out=rows).mul_(gates[:, None]))
    return Job(SWITCH, inputs, {OUR_TORCH: peer}, {"num_experts": EXPERTS})


@benchmark
def moe_dispatch_backward_gate(full: bool) -> Job:
    inputs, _, slots = routing(full)
    *_, input, dispatch = tensors(inputs)
    del inputs["gates"]
    rows = torch.empty_like(input)
    peer = Peer(lambda: torch.index_select(dispatch, 0, slots, out=rows).mul_(input).sum(1))
    return Job(SWITCH, inputs, {OUR_TORCH: peer}, {"num_experts": EXPERTS})


ZIPFORMER = "Zipformer RNN-T, 32 x 100 symbols x 400 frames"


def lattices(full: bool) -> dict[str, np.ndarray]:
    count, symbols, frames = (32, 100, 400) if full else (2, 5, 20)
    return {
        "px": uniform(-6, 0, count, symbols, frames + 1),
        "py": uniform(-1, 0, count, symbols + 1, frames),
    }


def path_sums(px: torch.Tensor, py: torch.Tensor) -> torch.Tensor:
    """A row at a time: less the running sum of py, the recursion along a row is a scan."""
    along = pad(py.cumsum(2), (1, 0))
    p = along.clone()
    for s in range(px.shape[1]):
        p[:, s + 1] += (p[:, s] + px[:, s] - along[:, s + 1]).logcumsumexp(1)
    return p


@benchmark
def mutual_information_forward(full: bool) -> Job:
    inputs = lattices(full)
    return Job(ZIPFORMER, inputs, {OUR_TORCH: Peer(partial(path_sums, *tensors(inputs)))})


@benchmark
def mutual_information_backward(full: bool) -> Job:
    inputs = lattices(full)
    px, py = tensors(inputs)
    p = path_sums(px.double(), py.double()).float()

    def run() -> tuple[torch.Tensor, torch.Tensor]:
        """A step's share is that of the paths to it, joined to those from it."""
        rest = path_sums(px.flip(1, 2), py.flip(1, 2)).flip(1, 2).sub_(p[:, -1:, -1:])
        return (p[:, :-1] + px).add_(rest[:, 1:]).exp_(), (p[:, :, :-1] + py).add_(rest[:, :, 1:]).exp_()

    inputs |= {"p": p.numpy(), "ans_grad": np.ones(len(p), np.float32)}
    return Job(ZIPFORMER, inputs, {OUR_TORCH: Peer(run, itemgetter(0))})
