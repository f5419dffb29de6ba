import numpy as np
import pytest

from mlupool import cnrt, mluop
from tests.operators.checks import assert_close, refused
from tests.operators.math.samples import signals
from tests.support.c_style import describe, download, handle_and_queue, ok, upload

HALF, COMPLEX_HALF = mluop.MLUOP_DTYPE_HALF, mluop.MLUOP_DTYPE_COMPLEX_HALF


def execute(x_desc, source, y_desc, target, n, onchip_dtype):
    (handle, queue), plan = handle_and_queue(), ok(mluop.mluOpCreateFFTPlan())
    ok(mluop.mluOpSetTensorDescriptorOnchipDataType(x_desc, onchip_dtype))
    sizes = ok(mluop.mluOpMakeFFTPlanMany(handle, plan, x_desc, y_desc, len(n), n))
    reserve, workspace = (ok(cnrt.cnrtMalloc(size)) for size in sizes)
    ok(mluop.mluOpSetFFTReserveArea(handle, plan, reserve))
    ok(mluop.mluOpExecFFT(handle, plan, source, 1, workspace, target, 0))
    ok(cnrt.cnrtQueueSync(queue))


def dft(values, lengths, sign):
    """The defining sums in float64, over the last axes, with the input cut or padded to their lengths."""
    for axis, n in enumerate(lengths, -len(lengths)):
        values = np.moveaxis(values, axis, -1)[..., :n]
        turns = np.outer(np.arange(values.shape[-1]), np.arange(n)) / n
        values = np.moveaxis(values @ np.exp(sign * 2j * np.pi * turns), -1, axis)
    return values


each_size = pytest.mark.parametrize(
    ("shape", "n"),
    [
        ((1,), [1]),
        ((2,), [2]),
        ((15,), [15]),
        ((9, 21), [30]),
        ((11, 400), [400]),
        ((700, 98), [98]),
        ((90, 14, 21), [14, 22]),
        ((3, 67), [67]),
        ((9, 1001), [1001]),
        ((9, 390), [397]),
        ((17, 254), [254]),
        ((2, 59, 11), [59, 11]),
        ((3, 20), [32]),
        ((3, 20), [9]),
        ((1500, 128), [128]),
        ((6, 10), [6, 10]),
        ((2, 5, 3), [8, 7]),
        ((2, 9, 4), [4, 4]),
        ((200, 24, 30), [24, 30]),
        ((300, 320), [300, 320]),
    ],
)


@each_size
def test_real_to_complex(pool, random, shape, n):
    x = signals(random, shape)
    assert_close(pool.ops.fft(x, rank=len(n), n=n), dft(x, n, -1)[..., : n[-1] // 2 + 1])


@each_size
@pytest.mark.parametrize(("direction", "sign"), [(0, -1), (1, 1)])
def test_complex_to_complex(pool, random, shape, n, direction, sign):
    x = signals(random, shape, np.complex64)
    result = pool.ops.fft(x, rank=len(n), n=n, direction=direction, scale_factor=-0.25)
    assert_close(result, -0.25 * dft(x, n, sign))


@pytest.mark.parametrize("shape", [(1 << 17,), (2, 3 * 5 * 7 * 11 * 13), (17, 16 * 2053)])
def test_long_signals(pool, random, shape):
    x = signals(random, shape, np.complex64)
    exact = x.astype(np.complex128)
    assert_close(pool.ops.fft(x, scale_factor=0.5), 0.5 * np.fft.fft(exact))
    assert_close(pool.ops.fft(x, direction=1), np.fft.ifft(exact, norm="forward"))
    assert_close(pool.ops.fft(x.real), np.fft.rfft(exact.real))


@each_size
def test_a_spectrum_that_is_not_hermitian(pool, random, shape, n):
    spectrum = signals(random, shape, np.complex64)[..., : n[-1] // 2 + 1]
    on_device = pool.to_device(spectrum)
    result = pool.ops.fft(on_device, rank=len(n), n=n, real_output=True).numpy()
    assert_close(result, np.fft.irfftn(spectrum.astype(complex), n, range(-len(n), 0), norm="forward"))
    np.testing.assert_array_equal(on_device.numpy(), spectrum)


@pytest.mark.parametrize(("shape", "rank"), [((1 << 18,), 1), ((5, 4093), 1), ((3, 64, 50), 2)])
def test_it_inverts(pool, random, shape, rank):
    real, full = signals(random, shape), signals(random, shape, np.complex64)
    back = {"rank": rank, "n": shape[-rank:], "scale_factor": 1 / np.prod(shape[-rank:])}
    assert_close(pool.ops.fft(pool.ops.fft(real, rank=rank), real_output=True, **back), real)
    assert_close(pool.ops.fft(pool.ops.fft(full, rank=rank), direction=1, **back), full)


@pytest.mark.parametrize(
    "order", [(0, 1, 2), (1, 2, 0), (2, 1, 0)], ids=["plain", "batch innermost", "reversed"]
)
@pytest.mark.parametrize("in_place", [False, True], ids=["apart", "in place"])
@pytest.mark.parametrize("n", [[12, 20], [7, 11]], ids=str)
@pytest.mark.parametrize("kind", ["from real", "complex", "to real"])
def test_any_order_of_the_axes_in_memory(runtime, random, kind, n, in_place, order):
    real = signals(random, (5, *n))
    half, full = np.fft.rfft2(real).astype(np.complex64), signals(random, real.shape, np.complex64)
    x, y = {
        "from real": (real, half),
        "complex": (full, np.fft.fft2(full)),
        "to real": (half, real * np.prod(n, dtype="f4")),
    }[kind]

    def laid_out(array):
        """The array's bytes with room to spare, and its descriptor."""
        stored = array.transpose(order).copy()
        strides = np.take(stored.strides, np.argsort(order)) // array.itemsize
        dtype = mluop.MLUOP_DTYPE_FLOAT if array.dtype == np.float32 else mluop.MLUOP_DTYPE_COMPLEX_FLOAT
        return upload(np.resize(stored, 3 * stored.size)), describe(
            array.shape, dtype, strides=strides.tolist()
        )

    (source, x_desc), (target, y_desc) = laid_out(x), laid_out(np.zeros_like(y))
    target = source if in_place else target
    execute(x_desc, source, y_desc, target, n, mluop.MLUOP_DTYPE_FLOAT)
    assert_close(download(target, y.transpose(order).shape, y.dtype), y.transpose(order))


def test_spare_rows_of_the_output_are_cleared(runtime):
    x_desc, y_desc = describe((2, 4), HALF), describe((500, 3), COMPLEX_HALF)
    target = upload(np.ones((500, 6), np.float16))
    execute(x_desc, upload(np.ones(8, np.float16)), y_desc, target, [2, 4], HALF)
    assert download(target, 3000, np.float16).tolist() == [8] + [0] * 2999


def test_long_signals_that_overlap_cost_only_what_is_transformed(runtime):
    x_desc, y_desc = describe((2**31 - 1,), HALF, strides=(0,)), describe((3,), COMPLEX_HALF)
    target = upload(np.ones(6, np.float16))
    execute(x_desc, upload(np.float16([3])), y_desc, target, [4], HALF)
    assert download(target, 6, np.float16).tolist() == [12, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("hop", [3, 8, -5])
@pytest.mark.parametrize("n", [14, 32, 40, 48])
def test_frames_of_one_signal(runtime, random, n, hop):
    signal, starts = signals(random, (400,)), 100 + hop * np.arange(19)
    x_desc = describe((19, 40), strides=(hop, 1))
    y_desc = describe((19, n // 2 + 1), mluop.MLUOP_DTYPE_COMPLEX_FLOAT)
    expected = np.fft.rfft(signal[starts[:, None] + np.arange(40)].astype(float), n)
    target = upload(np.ones(expected.shape, np.complex64))
    execute(x_desc, upload(signal) + 400, y_desc, target, [n], mluop.MLUOP_DTYPE_FLOAT)
    assert_close(download(target, expected.shape, np.complex64), expected)


def test_half_is_scaled_before_it_can_overflow(pool):
    x = np.full(1024, 1000, np.float16)
    spectrum = pool.ops.fft(x, scale_factor=1 / 1024)
    assert spectrum.view(np.float16).tolist() == [1000] + [0] * 1025
    np.testing.assert_array_equal(pool.ops.fft(spectrum, real_output=True), x, strict=True)


def test_a_nan_stays_in_its_signal(pool, random):
    x = signals(random, (40, 16))
    x[7, 3] = np.nan
    assert np.isnan(pool.ops.fft(x)).any(axis=1).nonzero()[0].tolist() == [7]


def test_nothing(pool):
    assert pool.ops.fft(np.empty((0, 8), np.float32)).shape == (0, 5)
    assert pool.ops.fft(np.empty((2, 0), np.float32), n=4).tolist() == [[0] * 3] * 2


@pytest.mark.parametrize(
    ("shape", "dtype", "settings", "reason"),
    [
        ((2, 8), "f4", {"direction": 1}, "only complex input has an inverse"),
        ((2, 8), "f4", {"real_output": True}, "a real signal has a complex transform"),
        ((2, 6), "f2", {}, "half needs a power of two"),
        ((67, 8), "f4", {"rank": 2}, "no prime factor above 64"),
        ((4099,), "f4", {}, "the odd part is at most 4096"),
        ((2, 2, 2), "f4", {"rank": 3}, "rank is 3"),
        ((2, 2, 2), "f4", {}, "input.rank is 3"),
        ((2, 8), "f4", {"n": 0}, "min(n) > 0"),
        ((2, 8), "i4", {}, "input.dtype is INT32"),
    ],
)
def test_refusals(pool, shape, dtype, settings, reason):
    with refused(reason):
        pool.ops.fft(np.ones(shape, dtype), **settings)
