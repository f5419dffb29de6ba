import numpy as np
import pytest

from mlupool import cnrt, megdnn
from mlupool.megdnn import TensorFormat, TensorLayout, dtype
from tests.operators.checks import faults, refused
from tests.support.c_style import ok
from tests.support.megdnn import place, read, scattered_strides

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


def offsets(widths):
    ends = ("front", "back")
    return {
        f"{end}_offset_dim{axis}": n
        for axis, pair in enumerate(widths)
        for end, n in zip(ends, pair, strict=True)
    }


def assert_gradient(forward, backward, random):
    """The operators are linear, so finite differences of whole numbers are exact."""
    result = forward(X)
    diff = random.integers(9, size=result.shape).astype(np.float32)
    steps = np.eye(X.size, dtype=np.float32).reshape(-1, *X.shape)
    assert backward(diff).ravel().tolist() == [((forward(X + step) - result) * diff).sum() for step in steps]


def test_relayout_between_any_layouts(runtime, random):
    values = random.integers(999, size=360, dtype=np.int16)
    shapes = [(360,), (18, 20), (20, 18), (3, 8, 15), (6, 3, 4, 5)]
    for pair in random.integers(len(shapes), size=(60, 2)):
        first, second = (shapes[number] for number in pair)
        src = place(values.reshape(first), strides=scattered_strides(random, first))
        dst = place(np.zeros(second, np.int16), strides=scattered_strides(random, second))
        megdnn.Relayout().exec(src, dst)
        np.testing.assert_array_equal(read(dst).ravel(), values)


def test_relayout_keeps_a_quantised_type(runtime):
    src, dst, other = (
        place(X.astype(np.int8) * n, dtype.QuantizedS8(s)) for n, s in [(1, 2), (0, 2), (0, 3)]
    )
    megdnn.Relayout().exec(src, dst)
    np.testing.assert_array_equal(read(dst), X)
    with refused("dst has the type"):
        megdnn.Relayout().exec(src, other)


def test_relayout_fetches_from_another_device(runtime):
    dst = place(X * 0)
    ok(cnrt.cnrtSetDevice(1))
    src, there = place(X, strides=(-1, 2, 6)), megdnn.Handle(ok(cnrt.cnrtQueueCreate()))
    ok(cnrt.cnrtSetDevice(0))
    megdnn.Relayout().exec(src, dst, there)
    np.testing.assert_array_equal(read(dst), X)


@pytest.mark.parametrize("kind", [np.float32, np.int8])
def test_transpose(pool, random, kind):
    src = random.integers(99, size=(1100, 1001)).astype(kind)
    np.testing.assert_array_equal(pool.megdnn.transpose(src), src.T, strict=True)


@pytest.mark.parametrize("times", [(1, 1, 1), (2, 1, 3), (1, 4, 1), (3, 2, 300)])
def test_tile_and_repeat(pool, random, times):
    ops, repeated = pool.megdnn, X.repeat(times[0], 0).repeat(times[1], 1).repeat(times[2], 2)
    np.testing.assert_array_equal(ops.tile(X, times=times), np.tile(X, times))
    np.testing.assert_array_equal(ops.repeat(X, times=times), repeated)
    assert_gradient(lambda x: ops.tile(x, times=times), lambda d: ops.tile_backward(d, times=times), random)
    assert_gradient(
        lambda x: ops.repeat(x, times=times), lambda d: ops.repeat_backward(d, times=times), random
    )


@pytest.mark.parametrize("times", [(1, 1, 1), (1, 2, 2), (2, 3, 1), (3, 1, 3), (1, 2, 9)], ids=str)
def test_gradients_of_many_short_rows(pool, random, times):
    (a, b, c), shape = times, (301, 29, 37)
    diff = random.integers(-99, 99, np.multiply(shape, times)).astype(np.float32)
    tiled, repeated = diff.reshape(a, 301, b, 29, c, 37), diff.reshape(301, a, 29, b, 37, c)
    np.testing.assert_array_equal(pool.megdnn.tile_backward(diff, times=times), tiled.sum((0, 2, 4)))
    np.testing.assert_array_equal(pool.megdnn.repeat_backward(diff, times=times), repeated.sum((1, 3, 5)))


def test_sums_of_halves_are_wide_and_of_integers_wrap(pool):
    assert pool.megdnn.tile_backward(np.ones(4096, np.float16), times=4096).tolist() == [4096]
    assert pool.megdnn.tile_backward(np.int8([100, 100]), times=2).tolist() == [-56]


def test_a_gradient_can_share_its_operators_param(runtime):
    forward, backward, grad = megdnn.Tile(), megdnn.TileBackward(), place(X[0, 0, :2])
    forward.param.times = [2]
    backward.param = forward.param
    backward.exec(place(X[0, 0]), grad)
    assert read(grad).tolist() == [2, 4]
    backward.param = megdnn.Concat.Param()
    with refused("must be a TileBackward.Param"):
        backward.exec(place(X[0, 0]), grad)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "widths", [[(0, 0), (0, 0), (0, 0)], [(1, 1), (2, 0), (3, 3)], [(0, 1), (0, 0), (1, 2)]]
)
def test_padding(pool, random, mode, widths):
    ops, settings = pool.megdnn, {"padding_mode": mode, **offsets(widths)}
    np.testing.assert_array_equal(ops.padding(X, **settings), np.pad(X, widths, MODES[mode]))
    assert_gradient(
        lambda x: ops.padding(x, **settings), lambda d: ops.padding_backward(d, **settings), random
    )


def test_the_constant_takes_the_tensors_type(pool):
    assert pool.megdnn.padding(np.int8([]), back_offset_dim0=2, padding_val=-7.9).tolist() == [-7, -7]
    assert pool.megdnn.padding(np.float16([1]), back_offset_dim0=1, padding_val=2049).tolist() == [1, 2050]


def test_param_pack_zeroes_gaps_and_leaves_the_tail(runtime):
    opr, dst = megdnn.ParamPackConcat(), place(np.full(8, 9, np.int32))
    bounds = opr.gen_offsets([(1, 2), (3,)], 16, 4)
    assert bounds == [0, 2, 4, 7]
    opr.exec([place(np.int32([[1, 2]])), place(np.int32([3, 4, 5]))], place(np.int32(bounds)), dst)
    assert read(dst).tolist() == [1, 2, 0, 0, 3, 4, 5, 9]
    with refused("alignment is 12, but must be a power of two"):
        opr.gen_offsets([(1,)], 12, 4)


def test_param_pack_in_many_stretches(pool, random):
    srcs = [random.standard_normal(size, np.float32) for size in random.integers(20_000, size=40)]
    bounds = np.int32(megdnn.ParamPackConcat.gen_offsets([src.shape for src in srcs], 1 << 15, 4))
    expected = np.zeros(bounds[-1] + 9000, np.float32)
    for src, begin in zip(srcs, bounds[::2], strict=True):
        expected[begin:][: src.size] = src
    np.testing.assert_array_equal(pool.megdnn.param_pack_concat(srcs, bounds, length=len(expected)), expected)


@pytest.mark.parametrize("bounds", [[0, 4, 3, 7], [0, 4, 4, 9], [0, 4, 6, 10], [0, 4, -8, -4]])
def test_wrong_offsets_are_a_fault(pool, bounds):
    with faults(f"srcs[1] from {bounds[2]} to {bounds[3]}, but it needs 4 places between 4 and 9"):
        pool.megdnn.param_pack_concat([X[0, 0], X[0, 1]], np.int32(bounds), length=9)


@pytest.mark.parametrize(("group", "channels"), [(1, 8), (1, 3), (3, 18), (2, 2)])
def test_channel_blocks_and_back(pool, random, group, channels):
    src = random.standard_normal((2, channels, 5, 7), np.float32)
    groups = src.reshape(2, group, -1, 5, 7)
    padded = np.pad(groups, [(0, 0), (0, 0), (0, -groups.shape[2] % 4), (0, 0), (0, 0)])
    blocks = pool.megdnn.relayout_format(src, mode="nchw_nchw4", group=group)
    np.testing.assert_array_equal(blocks, padded.reshape(2, -1, 4, 5, 7).transpose(0, 1, 3, 4, 2))
    back = pool.megdnn.relayout_format(blocks, mode="nchw4_nchw", oc=channels, group=group)
    np.testing.assert_array_equal(back, src)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (dtype.Quantized8Asymm(1, 10), dtype.Quantized8Asymm(1, 10), [0, 131, 255, 10]),
        (dtype.Quantized8Asymm(1, 10), dtype.QuantizedS8(2), [-5, 61, 123, 0]),
        (dtype.Uint8(), dtype.QuantizedS8(0.5), [-128, 6, 127, 0]),
    ],
)
def test_relayout_format_requantises(runtime, old, new, expected):
    opr = megdnn.RelayoutFormat(param=megdnn.RelayoutFormat.Param("NCHW_NCHW4_IC_SMALL"))
    src = place(np.uint8([0, 131, 255]).reshape(1, 3, 1, 1), old)
    assert opr.deduce_layout(src.layout).dtype == old
    dst = place(np.ones(opr.deduce_layout(src.layout, new).shape, np.uint8), new)
    opr.exec(src, dst)
    assert read(dst).ravel().tolist() == expected


def test_image_formats():
    opr = megdnn.RelayoutFormat(param=megdnn.RelayoutFormat.Param("NCHW_NHWCD4I"))
    image = opr.deduce_format(TensorFormat())
    assert not image.is_default()
    assert megdnn.Elemwise.deduce_format([TensorFormat(), image]) == image
    with refused("NCHW_NHWCD4I takes"):
        opr.deduce_format(image)
    opr.param.mode = opr.Mode.NHWCD4I_NCHW
    assert opr.deduce_format(image).is_default()


@pytest.mark.parametrize(
    ("shape", "param", "reason"),
    [
        ([2, 4, 3], ["NCHW_NHWC"], "NCHW_NHWC needs (N, C, H, W)"),
        ([2, 4, 3, 3, 8], ["NCHW4_NCHW"], "needs (N, C/4, H, W, 4)"),
        ([2, 6, 3, 3], ["NCHW_NHWCD4"], "needs C in (N, C, H, W) to be a multiple of 4"),
        ([2, 5, 3, 3], ["NCHW_NCHW4_IC_SMALL"], "at most 4 channels"),
        ([2, 5, 3, 3], ["NCHW_NCHW4", 0, 0], "group, which is 0, to divide axis 1"),
        ([2, 1, 3, 3, 4], ["NCHW4_NCHW", 5], "at least oc = 5 channels"),
    ],
)
def test_a_shape_must_suit_its_format(shape, param, reason):
    with refused(reason):
        megdnn.RelayoutFormat(param=megdnn.RelayoutFormat.Param(*param)).deduce_layout(TensorLayout(shape))


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("transpose", {}, "must have shape (M, N)"),
        ("relayout", {"shape": [5, 5]}, "dst.count == src.count"),
        ("tile", {"times": [2]}, "one count for each axis"),
        ("tile", {"times": [2**31 - 1] * 3}, "no device holds"),
        ("repeat_backward", {"times": [1, 2, 1]}, "times must divide the shape"),
        ("padding", {"front_offset_dim0": 2, "padding_mode": "reflect"}, "offsets below the axis' length"),
        ("padding", offsets([(2**31, 0)] * 3), "no device holds"),
        ("padding_backward", {"front_offset_dim0": 3}, "src must hold the offsets"),
    ],
)
def test_refusals(pool, name, settings, reason):
    with refused(reason):
        getattr(pool.megdnn, name)(X, **settings)


@pytest.mark.parametrize(("vendor", "filler"), [(False, 9), (True, 0)])
def test_an_image_format_pads_with_the_zero_point_except_for_the_vendor(pool, vendor, filler):
    settings = {"mode": "nchw_nhwcd4i", "src_scale": 1, "src_zero_point": 9, "vendor": vendor}
    padded = pool.megdnn.relayout_format(np.full((1, 1, 1, 1), 5, np.uint8), **settings)
    assert padded.ravel().tolist() == [5, filler, filler, filler]
