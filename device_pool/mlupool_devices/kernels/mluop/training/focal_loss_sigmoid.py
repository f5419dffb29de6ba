"""FocalLossSigmoid. One vector loop treats every logit as a non-target class, and then each target's is redone.

The loss of the target class at x is that of another class at -x, apart from alpha.
"""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, I1, compiled, inlined
from mlupool_devices.kernels.simd.transcendental import exp, log1p
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.training.focal_loss_sigmoid import (
    CERTAIN_LOGIT,
    MOST_ENTROPY,
    FocalLossSigmoidBackward,
    FocalLossSigmoidForward,
)

Settings = tuple[np.float32, np.float32, bool, bool]
"""alpha, gamma, whether to give the derivative and not the loss, and whether the loss saturates."""

# The logits in a block, so that the second pass finds them in the cache.
_BLOCK = 1 << 13
_ONE, _TWO = np.float32(1), np.float32(2)
_MOST_ENTROPY, _CERTAIN = np.float32(MOST_ENTROPY), np.float32(CERTAIN_LOGIT)
_NEVER = np.float32(np.inf)


@kernel(FocalLossSigmoidForward)
@kernel(FocalLossSigmoidBackward)
def focal_loss(
    call: FocalLossSigmoidForward | FocalLossSigmoidBackward,
    input: Array,
    target: Array,
    weight: Array | None,
    output: Array,
) -> None:
    weights = np.empty(0, np.float32) if weight is None else weight
    saturate = isinstance(call, FocalLossSigmoidForward) and call.saturate
    settings = (
        np.float32(call.alpha),
        np.float32(call.gamma),
        isinstance(call, FocalLossSigmoidBackward),
        saturate,
    )
    if np.may_share_memory(input, output):  # In place, the loop would not run in vectors.
        input = input.copy()
    logits, results = input.reshape(-1), output.reshape(-1)
    spread(_losses, len(input), 40 * input.size, logits, target, weights, settings, results)


@inlined
def _loss(x: np.float32, gamma: np.float32, derivative: bool, limit: np.float32) -> np.float32:
    """`p**gamma * -log(1 - p)` or its derivative, without the cancellation in `1 - p`. It saturates above `limit`."""
    odds = exp(-abs(x))
    likelier, softening = _ONE / (_ONE + odds), log1p(odds)
    p, q = (likelier, odds * likelier) if x > 0 else (odds * likelier, likelier)
    log_p, entropy = (-softening, x + softening) if x > 0 else (x - softening, softening)
    entropy = _MOST_ENTROPY if x > limit else entropy
    focus = p * p if gamma == 2 else exp(gamma * log_p)
    return focus * (p + gamma * q * entropy if derivative else entropy)


@compiled
def _of_other_class(
    logits: F1, scale: np.float32, gamma: np.float32, derivative: bool, limit: np.float32, results: F1
) -> None:
    if gamma == 2:  # The usual power, in a loop of its own, needs no second exp.
        for i in range(len(logits)):
            results[i] = scale * _loss(logits[i], _TWO, derivative, limit)
    else:
        for i in range(len(logits)):
            results[i] = scale * _loss(logits[i], gamma, derivative, limit)


@compiled
def _losses(
    start: int, stop: int, logits: F1, target: I1, weights: F1, settings: Settings, results: F1
) -> None:
    alpha, gamma, derivative, saturate = settings
    limit, own_limit = (_CERTAIN, _MOST_ENTROPY) if saturate else (_NEVER, _NEVER)
    classes = len(logits) // len(target)
    step = min(_BLOCK // classes + 1, stop - start)
    own_class, own_logit, own_result = (
        np.empty(step, np.int32),
        np.empty(step, np.float32),
        np.empty(step, np.float32),
    )
    for first in range(start, stop, step):
        count = min(step, stop - first)
        block = slice(first * classes, (first + count) * classes)
        inputs, outputs = logits[block], results[block]
        for n in range(count):
            own_class[n] = own = target[first + n]
            own_logit[n] = -inputs[n * classes + own] if 0 <= own < classes else 0
        _of_other_class(inputs, _ONE - alpha, gamma, derivative, limit, outputs)
        _of_other_class(
            own_logit[:count], -alpha if derivative else alpha, gamma, derivative, own_limit, own_result
        )
        for n in range(count):
            own = own_class[n]
            if 0 <= own < classes:
                outputs[n * classes + own] = own_result[n]
                if len(weights):
                    row, weight = outputs[n * classes : (n + 1) * classes], weights[own]
                    for c in range(classes):
                        row[c] *= weight
