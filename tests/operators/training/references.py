"""The operators as their formulas say, in float64."""

import numpy as np
from scipy.special import expit, log_expit


def wide(array):
    return np.asarray(array).astype(np.float64)


def gradient(function, x, step=1e-6):
    """Of a function with one number for a result, by central differences."""
    x = wide(x)
    nudges = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([function(x + nudge) - function(x - nudge) for nudge in nudges], x.shape) / (2 * step)


def channels(x):
    return wide(x).reshape(-1, x.shape[-1])


def batch_norm(x, filter=1, bias=0, eps=1e-5):
    return (x - channels(x).mean(0)) / np.sqrt(channels(x).var(0) + eps) * filter + bias


def adam_w(
    param,
    momentum,
    velocity,
    grad,
    lr,
    beta1,
    beta2,
    bias1,
    bias2,
    epsilon,
    weight_decay,
    grad_scale,
    nesterov=False,
):
    grad = wide(grad) / grad_scale
    momentum = beta1 * wide(momentum) + (1 - beta1) * grad
    velocity = beta2 * wide(velocity) + (1 - beta2) * grad**2
    direction = beta1 * momentum + (1 - beta1) * grad if nesterov else momentum
    step = direction / bias1 / (np.sqrt(velocity / bias2) + epsilon)
    return wide(param) - lr * (step + weight_decay * wide(param)), momentum, velocity


def focal_loss(input, target, weight=None, alpha=0.25, gamma=2.0):
    x = wide(input)
    own = target[:, None] == np.arange(x.shape[1])
    losses = np.where(
        own, -alpha * expit(-x) ** gamma * log_expit(x), (alpha - 1) * expit(x) ** gamma * log_expit(-x)
    )
    if weight is not None:
        losses *= np.where(own.any(1), own @ wide(weight), 1)[:, None]
    return losses


def moe_dispatch(gates, indices, locations, input, capacity, num_experts):
    slots = np.zeros((num_experts, capacity, input.shape[1]))
    for gate, expert, location, sample in zip(gates, indices, locations, wide(input), strict=True):
        if expert in range(num_experts) and location in range(capacity):
            slots[expert, location] = gate * sample
    return slots.reshape(-1, input.shape[1])


def mutual_information(px, py, opt_boundary=None):
    """Gives p and ans."""
    p, ans = np.zeros((len(px), py.shape[1], px.shape[2])), np.zeros(len(px))
    for b, lattice in enumerate(p):
        top, left, bottom, right = (
            (0, 0, px.shape[1], py.shape[2]) if opt_boundary is None else opt_boundary[b]
        )
        for s in range(top, bottom + 1):
            for t in range(left, right + 1):
                ways = [lattice[s - 1, t] + px[b, s - 1, t]] if s > top else []
                ways += [lattice[s, t - 1] + py[b, s, t - 1]] if t > left else []
                ans[b] = lattice[s, t] = np.logaddexp.reduce(ways or [0])
    return p, ans
