import numpy as np
from ml_dtypes import bfloat16

from mlupool_proto.declare.contents import normal


def positive(random, *shape):
    return random.uniform(0.5, 2, shape).astype(np.float32)


def activations(random, large, names, vectors):
    """Tensors with the first names, and a value for each of their channels under the second."""
    shape = (3, 50, 51, 37) if large else (2, 3, 7, 5)
    tensors = {name: normal(random, *shape) for name in names.split()}
    return tensors | {name: positive(random, shape[-1]) for name in vectors.split()}


def sync_batch_norm_stats(random, large):
    yield activations(random, large, "x", "")


def sync_batch_norm_gather_stats_with_counts(random, large):
    devices, channels = (8, 2048) if large else (3, 5)
    call = {
        "mean_all": normal(random, devices, channels),
        "invstd_all": positive(random, devices, channels),
        "count_all": random.integers(2, 99, devices).astype(np.float32),
    }
    yield call
    yield {**call, "moving_mean": normal(random, channels), "moving_var": positive(random, channels)}


def sync_batch_norm_elemt(random, large):
    yield activations(random, large, "x", "mean invstd")
    yield activations(random, large, "x", "mean invstd filter bias")


def sync_batch_norm_backward_reduce(random, large):
    call = activations(random, large, "dz x", "mean invstd")
    yield call
    yield {**call, "needs_input_grad0": False, "needs_input_grad2": False}


def sync_batch_norm_backward_elemt(random, large):
    yield activations(random, large, "diff_y x", "mean invstd mean_dy mean_dy_xmu")


def sync_batch_norm_backward_elemt_v2(random, large):
    call = activations(random, large, "diff_y x", "mean invstd filter sum_dy sum_dy_xmu")
    yield {**call, "count": np.array([42, 9, 0, 17], np.int32)}


def adam_w(random, large):
    shape = (301, 333) if large else (9, 13)
    param = normal(random, *shape)
    call = {
        "momentum": normal(random, *shape),
        "velocity": positive(random, *shape),
        "grad": normal(random, *shape).astype(bfloat16),
        "lr": 0.125,
        "weight_decay": 0.25,
    }
    yield {**call, "param": param, "param_h": param.astype(bfloat16)}
    yield {**call, "param": param, "use_nesterov": True}
    yield {**call, "param_h": param.astype(bfloat16)}


def focal_loss_sigmoid_backward(random, large):
    count, classes = (3001, 37) if large else (19, 7)
    call = {
        "input": 3 * normal(random, count, classes),
        "target": random.integers(classes + 1, size=count, dtype=np.int32),
    }
    yield call
    yield {**call, "weight": positive(random, classes), "alpha": 0.75, "gamma": 1.5}


def focal_loss_sigmoid_forward(random, large):
    for call in focal_loss_sigmoid_backward(random, large):
        yield call
    yield {**call, "input": 10 * call["input"], "saturate": True}


def moe_dispatch_forward(random, large):
    """Some samples are dropped, and some share a slot."""
    count, hidden, experts, capacity = (1000, 301, 8, 150) if large else (13, 37, 3, 5)
    yield {
        "gates": positive(random, count),
        "indices": random.integers(-1, experts, count, np.int32),
        "locations": random.integers(capacity + 1, size=count, dtype=np.int32),
        "input": normal(random, count, hidden),
        "capacity": capacity,
        "num_experts": experts,
    }


def moe_backward(random, large, without):
    for call in moe_dispatch_forward(random, large):
        call["dispatch"] = normal(random, call["num_experts"] * call.pop("capacity"), call["input"].shape[1])
        del call[without]
        yield call


def moe_dispatch_backward_data(random, large):
    return moe_backward(random, large, "input")


def moe_dispatch_backward_gate(random, large):
    return moe_backward(random, large, "gates")


def lattices(random, count, symbols, frames):
    return {
        "px": normal(random, count, symbols, frames + 1) - 1,
        "py": normal(random, count, symbols + 1, frames) - 1,
    }


def mutual_information_forward(random, large):
    count, symbols, frames = (7, 41, 90) if large else (2, 5, 8)
    call = lattices(random, count, symbols, frames)
    yield call
    margins = random.integers(3, size=(count, 4)) * [1, 1, -1, -1]
    yield {**call, "opt_boundary": margins + np.array([0, 0, symbols, frames])}


def mutual_information_backward(random, large):
    for call in mutual_information_forward(random, large):
        count, rows, _ = call["py"].shape
        # Any p will do, as long as the shares that it implies do not overflow.
        yield {
            **call,
            "p": normal(random, count, rows, call["px"].shape[2]),
            "ans_grad": positive(random, count),
        }
