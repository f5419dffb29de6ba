"""The copy that every mover stands on. It works on addresses, so each case also checks the bytes around its target."""

import numpy as np
import pytest

EXTENTS = [1, 2, 3, 4, 8, 16, 17, 40, 70, 300]


@pytest.fixture
def copying(kernel_module):
    return kernel_module("mlupool_devices.kernels.algorithms.copies").copying


def arrangement(random, shape):
    """What makes a view of this shape in some flat memory, and how many elements that needs."""
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 1, 1, 1, 1, -1, 2], len(shape))
    whole = [
        shape[axis] * abs(step) + (random.random() < 0.1) for axis, step in zip(order, steps, strict=True)
    ]

    def view(memory):
        spread = memory[65:-64].reshape(whole)[tuple(slice(None, None, step) for step in steps)]
        return spread.transpose(np.argsort(order))[tuple(map(slice, shape))]

    return view, int(np.prod(whole)) + 129


def check(copying, view, memory, source):
    expected = memory.copy()
    view(expected)[...] = source
    copying([(view(memory), source)])()
    np.testing.assert_array_equal(memory, expected)


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8"])
def test_any_strides(copying, random, dtype):
    for _ in range(400):
        shape = random.choice(EXTENTS, random.integers(1, 5))
        if shape.prod() < 100_000:
            (target, room), (source, length) = arrangement(random, shape), arrangement(random, shape)
            values = source(random.integers(1, 256, length).astype(dtype))
            repeated = values[tuple(slice(1 if random.random() < 0.1 else None) for _ in shape)]
            check(copying, target, np.zeros(room, dtype), np.broadcast_to(repeated, shape))


@pytest.mark.parametrize("dtype", ["u1", "u2", "u4"])
@pytest.mark.parametrize("short", [2, 4, 8, 16, 37])
def test_every_weave(copying, random, dtype, short):
    for shape in [(3, short, 5003), (3, 5003, short)]:
        source = random.integers(1, 256, shape).astype(dtype).swapaxes(1, 2)
        memory = np.zeros(source.size + 128, dtype)
        check(copying, lambda memory, shape=source.shape: memory[64:-64].reshape(shape), memory, source)


@pytest.mark.parametrize("misalignment", [0, 3])
def test_results_that_stream(copying, misalignment):
    values, memory = np.arange(1 << 22, dtype=np.uint32), np.zeros((1 << 22) + 64, np.uint32)
    first = -memory.ctypes.data % 64 // 4 + misalignment
    for source in [values, values.reshape(4, -1).T, values.reshape(2048, -1).T, values.reshape(-1, 32)[::-1]]:
        check(copying, lambda m, shape=source.shape: m[first:][: values.size].reshape(shape), memory, source)
