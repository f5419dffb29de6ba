"""MutualInformation. Forward, the cells of a diagonal are independent, so their exp and log run in vectors.

Backward, each step's share follows from `p` a row at a time, which leaves only a multiply-add to do serially.
"""

import numpy as np

from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import F1, F3, L2, compiled, inlined
from mlupool_devices.kernels.simd.transcendental import exp, log1p
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.training.mutual_information import (
    MutualInformationBackward,
    MutualInformationForward,
)
from mlupool_proto.types.errors import Fault

Lattices = tuple[F3, F3, L2, F3]
"""px, py, the checked boundaries, and p."""

_IMPOSSIBLE = np.float32(-np.inf)
# A diagonal is padded to a multiple of this, which leaves its loop no scalar remainder.
_VECTOR = 16
# The log of float32's epsilon: a path so much lighter than another adds nothing to it.
_NEGLIGIBLE = np.float32(-23 * np.log(2))
# The real library's log weight of an unreachable cell, so that the difference of two is not NaN.
_UNREACHABLE = np.float32(-1e30)


@kernel(MutualInformationForward)
def forward(
    call: MutualInformationForward, px: Array, py: Array, opt_boundary: Array | None, p: Array, ans: Array
) -> None:
    spread(_sum_paths, len(p), 100 * p.size, (px, py, _boundaries(opt_boundary, p), p), call.vendor, ans)


@kernel(MutualInformationBackward)
def backward(
    call: MutualInformationBackward,
    px: Array,
    py: Array,
    opt_boundary: Array | None,
    p: Array,
    ans_grad: Array,
    px_grad: Array,
    py_grad: Array,
    new_ans_grad: Array | None,
) -> None:
    gradients = ans_grad.copy()
    lattices = px, py, _boundaries(opt_boundary, p), p
    spread(_share_paths, len(p), 100 * p.size, lattices, call.vendor, gradients, px_grad, py_grad)
    if new_ans_grad is not None:
        new_ans_grad[:] = gradients


def _boundaries(given: Array | None, p: Array) -> L2:
    """A private copy of the boundaries, each checked to be empty (inverted) or inside the lattice."""
    lattices, rows, columns = p.shape
    whole = [0, 0, rows - 1, columns - 1]
    if given is None:
        return np.full((lattices, 4), whole, np.int64)
    boundaries = given.copy()
    if (b := _first_outside(boundaries, rows, columns)) >= 0:
        raise Fault(f"opt_boundary[{b}] is {boundaries[b].tolist()}, but must lie within {whole}")
    return boundaries


@compiled
def _first_outside(boundaries: L2, rows: int, columns: int) -> int:
    for b in range(len(boundaries)):
        top, left, bottom, right = boundaries[b]
        if top <= bottom and left <= right and (min(top, left) < 0 or bottom >= rows or right >= columns):
            return b
    return -1


@inlined
def _log_add(a: np.float32, b: np.float32, vendor: bool) -> np.float32:
    larger, gap = b if (a < b) | ((b != b) & (not vendor)) else a, -abs(a - b)
    matters = gap >= _NEGLIGIBLE
    total = larger + log1p(exp(gap if matters else _NEGLIGIBLE))
    return total if matters else larger


@compiled
def _sum_paths(start: int, stop: int, lattices: Lattices, vendor: bool, ans: F1) -> None:
    px, py, boundaries, p = lattices
    longest = min(p.shape[1], p.shape[2]) + _VECTOR
    by_symbol, by_frame = np.zeros(longest, np.float32), np.zeros(longest, np.float32)
    for b in range(start, stop):
        top, left, bottom, right = boundaries[b]
        if top > bottom or left > right:
            ans[b] = 0 if vendor else _IMPOSSIBLE
            continue
        down, across, sums = px[b], py[b], p[b]
        sums[top, left] = 0
        for diagonal in range(top + left + 1, bottom + right + 1):
            first = max(top, diagonal - right)
            count = min(bottom, diagonal - left) + 1 - first
            for k in range(count):
                s, t = first + k, diagonal - first - k
                above, before = (np.uint64(s - 1), np.uint64(t)), (np.uint64(s), np.uint64(t - 1))
                by_symbol[k] = sums[above] + down[above] if s > top else _IMPOSSIBLE
                by_frame[k] = sums[before] + across[before] if t > left else _IMPOSSIBLE
            for k in range(count + -count % _VECTOR):
                by_symbol[k] = _log_add(by_symbol[k], by_frame[k], vendor)
            for k in range(count):
                sums[np.uint64(first + k), np.uint64(diagonal - first - k)] = by_symbol[k]
        ans[b] = p[b, bottom, right]


@compiled
def _find_shares(sources: F1, steps: F1, targets: F1, vendor: bool, shares: F1) -> None:
    """The part of each target cell's weight that comes by a step from its source."""
    least = _UNREACHABLE if vendor else _IMPOSSIBLE
    for t in range(len(shares)):
        source = least if sources[t] < least else sources[t]
        target = least if targets[t] < least else targets[t]
        share = exp(source + steps[t] - target)
        counts = share < np.inf if vendor else target != _IMPOSSIBLE
        shares[t] = share if counts else 0


@compiled
def _share_paths(
    start: int, stop: int, lattices: Lattices, vendor: bool, gradients: F1, px_grad: F3, py_grad: F3
) -> None:
    """Takes `gradients` from each lattice's last cell to its first."""
    px, py, boundaries, p = lattices
    for b in range(start, stop):
        px_grad[b] = 0
        py_grad[b] = 0
        top, left, bottom, right = boundaries[b]
        if top > bottom or left > right:
            continue
        cells, steps = slice(left, right + 1), slice(left, right)
        row = np.zeros(right + 1 - left, np.float32)
        row[-1] = gradients[b]
        for s in range(bottom, top - 1, -1):
            here, across = p[b, s][cells], py_grad[b, s][steps]
            if s < bottom:
                down = px_grad[b, s][cells]
                _find_shares(here, px[b, s][cells], p[b, s + 1][cells], vendor, down)
                for t in range(len(row)):
                    row[t] = down[t] = down[t] * row[t]
            _find_shares(here, py[b, s][steps], here[1:], vendor, across)
            gradient = row[-1]
            for t in range(len(across) - 1, -1, -1):
                across[t] = flow = across[t] * gradient
                row[t] = gradient = row[t] + flow
        gradients[b] = row[0]
