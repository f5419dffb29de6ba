"""Gathers the same columns from every row of a matrix, or scatters them. Elements are floats, or the bits of halves."""

import numpy as np

from mlupool_devices.kernels.binding import Array
from mlupool_devices.kernels.jit import F2, H2, I1, compiled, inlined
from mlupool_devices.kernels.threads import spread

NO_COLUMN = -1


def take_columns(matrix: Array, columns: I1, picked: Array) -> None:
    """`picked = matrix[:, columns]` with 0 for a column out of range, all but the first axis being flattened."""
    _move(matrix, columns, picked, puts=False)


def put_columns(matrix: Array, columns: I1, picked: Array) -> None:
    """`matrix[:, columns] = picked`, with 0 in the other columns. `columns` must be private, and in range."""
    _move(matrix, columns, picked, puts=True)


def _move(matrix: Array, columns: I1, picked: Array, *, puts: bool) -> None:
    rows = matrix.reshape(len(matrix), -1), columns, picked.reshape(len(matrix), len(columns))
    cost = picked.nbytes + (matrix if puts else picked).nbytes
    spread(_of_halves if matrix.itemsize == 2 else _of_floats, len(matrix), cost, *rows, puts)


@inlined
def _take(start: int, stop: int, matrix: Array, columns: I1, picked: Array) -> None:
    """Four rows at a time share the reading and testing of a column's number."""
    width, last = np.uint64(matrix.shape[1]), stop - 1
    for first in range(start, stop, 4):
        rows = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = np.uint64(rows[0]), np.uint64(rows[1]), np.uint64(rows[2]), np.uint64(rows[3])
        for j in range(len(columns)):
            i = np.uint64(columns[j])
            if i < width:
                picked[a, j], picked[b, j] = matrix[a, i], matrix[b, i]
                picked[c, j], picked[d, j] = matrix[c, i], matrix[d, i]
            else:
                picked[a, j], picked[b, j], picked[c, j], picked[d, j] = 0, 0, 0, 0


@inlined
def _put(start: int, stop: int, matrix: Array, columns: I1, picked: Array) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        matrix[row] = 0
        for j in range(len(columns)):
            matrix[row, np.uint64(columns[j])] = picked[row, j]


@compiled
def _of_floats(start: int, stop: int, matrix: F2, columns: I1, picked: F2, puts: bool) -> None:
    if puts:
        _put(start, stop, matrix, columns, picked)
    else:
        _take(start, stop, matrix, columns, picked)


@compiled
def _of_halves(start: int, stop: int, matrix: H2, columns: I1, picked: H2, puts: bool) -> None:
    if puts:
        _put(start, stop, matrix, columns, picked)
    else:
        _take(start, stop, matrix, columns, picked)
