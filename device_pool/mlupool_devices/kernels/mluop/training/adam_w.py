"""AdamW: the whole step in one pass over memory, a block at a time."""

import numpy as np

from mlupool_devices.kernels.algorithms.nontemporal import BLOCK, WORTH_STREAMING, fetch_block, store
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, H1, compiled
from mlupool_devices.kernels.simd.halves import from_bfloat16, to_bfloat16
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.training.adam_w import AdamW

State = tuple[F1, H1, F1, F1]
"""The parameters in float and in bfloat16, the momentum and the velocity. Parameters that a call lacks are empty."""

_ONE = np.float32(1)


@kernel(AdamW, widen=False)
def adam_w(
    call: AdamW,
    param: Array | None,
    param_h: Array | None,
    momentum: Array,
    velocity: Array,
    grad: Array,
    *outputs: Array | None,
) -> None:
    desc = call.adamw_desc
    scalars = call.lr, call.beta1, call.beta2, call.bias1, call.bias2, call.epsilon
    settings = np.array([*scalars, desc.weight_decay, desc.grad_scale], np.float32)
    old, new = _state(param, param_h, momentum, velocity), _state(*outputs)
    streamed = 3 * momentum.nbytes >= WORTH_STREAMING and momentum.ctypes.data != new[2].ctypes.data
    nesterov = desc.use_nesterov and not call.vendor
    spread(
        _update,
        -(-grad.size // BLOCK),
        28 * grad.size,
        streamed,
        nesterov,
        settings,
        grad.reshape(-1),
        old,
        new,
    )


def _state(*arrays: Array | None) -> tuple[Array, ...]:
    pairs = zip(arrays, (np.float32, np.uint16, np.float32, np.float32), strict=True)
    return tuple(np.empty(0, dtype) if array is None else array.reshape(-1) for array, dtype in pairs)


@compiled
def _update(
    start: int, stop: int, streamed: bool, nesterov: bool, settings: F1, grad: H1, old: State, new: State
) -> None:
    param, param_h, momentum, velocity = old
    new_param, new_param_h, new_momentum, new_velocity = new
    lr, beta1, beta2, bias1, bias2, epsilon, weight_decay, grad_scale = settings
    decay, rate, unscale, unbias = _ONE - lr * weight_decay, lr / bias1, _ONE / grad_scale, _ONE / bias2
    values, means, squares = (
        np.empty(BLOCK, np.float32),
        np.empty(BLOCK, np.float32),
        np.empty(BLOCK, np.float32),
    )
    halves = np.empty(BLOCK, np.uint16)
    for first in range(start * BLOCK, stop * BLOCK, BLOCK):
        count = min(len(grad) - first, BLOCK)
        if len(param):
            fetch_block(param, first)
            for i in range(count):
                values[i] = param[np.uint64(first + i)]
        else:
            fetch_block(param_h, first)
            for i in range(count):
                values[i] = from_bfloat16(param_h[np.uint64(first + i)])
        fetch_block(grad, first)
        fetch_block(momentum, first)
        fetch_block(velocity, first)
        for i in range(count):
            at = np.uint64(first + i)
            gradient = from_bfloat16(grad[at]) * unscale
            means[i] = mean = beta1 * momentum[at] + (_ONE - beta1) * gradient
            squares[i] = square = beta2 * velocity[at] + (_ONE - beta2) * gradient * gradient
            direction = beta1 * mean + (_ONE - beta1) * gradient if nesterov else mean
            values[i] = value = decay * values[i] - rate * direction / (np.sqrt(square * unbias) + epsilon)
            halves[i] = to_bfloat16(value)
        store(means, new_momentum, first, streamed)
        store(squares, new_velocity, first, streamed)
        store(values, new_param, first, streamed)
        store(halves, new_param_h, first, streamed)
