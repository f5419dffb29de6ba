"""ExecFFT, one axis at a time: by `stockham.py`, or by SciPy for a long signal that is real or padded."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from numba import types
from scipy import fft as transforms

from mlupool_devices.kernels.algorithms import stockham
from mlupool_devices.kernels.algorithms.stockham import FORWARD, FROM_REAL, INVERSE, TO_REAL
from mlupool_devices.kernels.binding import Array, kernel
from mlupool_devices.kernels.jit import compiled
from mlupool_devices.kernels.threads import spread
from mlupool_proto.libraries.mluop.math.fft import ExecFFT, is_real

_Matrices = Annotated[Array, types.complex64[:, :, ::1]]

_GROUP_ELEMENTS = 1 << 15
_SCIPY = {
    FORWARD: transforms.fft,
    INVERSE: transforms.ifft,
    FROM_REAL: transforms.rfft,
    TO_REAL: transforms.irfft,
}


@kernel(ExecFFT)
def fft(call: ExecFFT, signals: Array, output: Array) -> None:
    n, scale = call.fft_plan.n, call.scale_factor
    planes = (None,) * (3 - signals.ndim)
    signals, output = signals[planes], output[planes]
    if not signals.size:
        output[...] = 0
        return
    if np.may_share_memory(signals, output):
        signals = signals.copy()
    if len(n) == 2:
        output[:, n[0] :] = 0
        output = output[:, : n[0]]
    of_complex = INVERSE if call.direction else FORWARD
    kind = FROM_REAL if is_real(call.input) else TO_REAL if is_real(call.output) else of_complex

    if len(n) == 1:
        _along_rows(signals, output, n[0], kind, scale)
    elif kind == TO_REAL:
        halfway = np.empty((len(signals), n[0], signals.shape[2]), np.complex64)
        _along_rows(signals.mT, halfway.mT, n[0], INVERSE, 1)
        _along_rows(halfway, output, n[1], TO_REAL, scale)
    else:
        halfway = output[:, : signals.shape[1]]
        _along_rows(signals[:, : n[0]], halfway, n[1], kind, 1)
        _along_rows(halfway.mT, output.mT, n[0], INVERSE if kind == INVERSE else FORWARD, scale)


def _along_rows(source: Array, target: Array, n: int, kind: int, scale: float) -> None:
    source = source[..., :n]
    if kind in (FORWARD, INVERSE):
        length, paired = n, True
    else:
        reals = source if kind == FROM_REAL else target
        length, paired = n // 2, n % 2 == reals.shape[2] % 2 == 0 and reals.strides[2] == reals.itemsize
    signals = source.shape[1]
    if paired and stockham.suits(length, signals):
        stockham.transform(source.view(np.complex64), target.view(np.complex64), length, kind, scale)
    elif kind in (FORWARD, INVERSE) and source.shape[2] == target.shape[2] == n:
        _in_groups(_as_matrices, source, target, n, kind, scale)
    else:
        _in_groups(_as_complex if stockham.suits(n, signals) else _by_scipy, source, target, n, kind, scale)


def _as_matrices(source: Array, target: Array, n: int, kind: int, scale: float) -> None:
    """The four-step FFT of a long signal: as a matrix, transform its columns, twiddle, and transform its rows."""
    height = next(divisor for divisor in range(math.isqrt(n), 0, -1) if n % divisor == 0)
    width, angle = n // height, math.tau / (n if kind == INVERSE else -n)
    halfway = np.empty((source.shape[1], width, height), np.complex64)
    for signals, spectra in zip(source, target, strict=True):
        stockham.transform(signals.reshape(-1, height, width).mT, halfway, height, kind, 1)
        spread(_twist, width, halfway.nbytes, halfway, angle)
        stockham.transform(halfway.mT, spectra.reshape(halfway.shape).mT, width, kind, scale)


@compiled
def _twist(start: int, stop: int, matrices: _Matrices, angle: float) -> None:
    """Applies the twiddle factors: rotates each element by `angle` times its row times its column."""
    twists = np.empty(matrices.shape[2], np.complex64)
    for row in range(start, stop):
        twist, step = 1 + 0j, np.exp(1j * angle * row)
        for column in range(len(twists)):
            twists[column] = twist
            twist *= step
        for matrix in matrices:
            for column in range(len(twists)):
                matrix[row, column] *= twists[column]


def _as_complex(source: Array, target: Array, n: int, kind: int, scale: float) -> None:
    """Transforms a real signal as a complex one, where its length or strides do not let it be packed in pairs."""
    if kind == FROM_REAL:
        stockham.transform(source.astype(np.complex64), target, n, FORWARD, scale)
        return
    # A term and its mirror image add up to twice its real part.
    terms, result = source[..., : n // 2 + 1].copy(), np.empty(target.shape, np.complex64)
    terms.view(np.float32)[..., 2 : (n + 1) // 2 * 2] *= 2
    terms.imag[..., 0] = terms.imag[..., (n + 1) // 2 :] = 0
    stockham.transform(terms, result, n, INVERSE, scale)
    target[...] = result.real


def _by_scipy(source: Array, target: Array, n: int, kind: int, scale: float) -> None:
    result = _SCIPY[kind](source, n, norm="forward" if kind in (INVERSE, TO_REAL) else "backward")  # type: ignore[operator]
    if scale != 1:
        parts = result.view(np.float32)
        parts *= np.float32(scale)
    target[...] = result


def _in_groups(
    step: Callable[..., None], source: Array, target: Array, n: int, kind: int, scale: float
) -> None:
    """Runs `step` on groups of signals that fit the cache, in multiples of the 16 that SciPy takes side by side."""
    rows = max(_GROUP_ELEMENTS // n // 16 * 16, 16)
    planes, across = max(rows // source.shape[1], 1), -(-source.shape[1] // rows)

    def groups(start: int, stop: int) -> None:
        for group in range(start, stop):
            plane, row = group // across * planes, group % across * rows
            place = np.s_[plane : plane + planes, row : row + rows]
            step(source[place], target[place], n, kind, scale)

    spread(groups, -(-len(source) // planes) * across, 30 * target.size)
