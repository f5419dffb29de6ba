"""Each operator beside a plain statement of what it is taken to do."""

import math

import numpy as np
import pytest

from mlupool_proto.libraries import catalog
from tests.operators.checks import refused
from tests.operators.table import both_sizes, run, samples


def invsqrt(x):
    return x.astype(np.float64) ** -0.5


def scale(x, scale, bias=0, axis=1):
    return np.moveaxis(np.moveaxis(x, axis, -1) * scale + bias, -1, axis)


def max_roi_pool(x, roi, roi_kernel, spatial_scale=1):
    x1, y1, x2, y2 = (int(np.sign(one) * math.floor(abs(one) * spatial_scale + 0.5)) for one in roi)
    y = np.zeros((*x.shape[:2], *roi_kernel))

    def part(index, first, last, count):
        length = max(last - first + 1, 1)
        ends = math.floor(index * length / count), math.ceil((index + 1) * length / count)
        return slice(*(max(first + end, 0) for end in ends))

    for p, q in np.ndindex(*roi_kernel):
        if (inside := x[..., part(p, y1, y2, roi_kernel[0]), part(q, x1, x2, roi_kernel[1])]).size:
            y[..., p, q] = inside.max(axis=(2, 3))
    return y


def cast(x, out_channel_seq):
    return np.einsum(f"nchw->n{['hcw', 'chw', 'hwc', 'chw'][out_channel_seq]}", x)


def channel_shuffle(x, group):
    y, size = np.empty_like(x), x.shape[1] // group
    for a, b in np.ndindex(group, size):
        y[:, b * group + a] = x[:, a * size + b]
    return y


def channel_split(x, mode=""):
    order = np.argsort(np.arange(x.shape[1]) % 2, kind="stable") if mode else slice(None)
    return tuple(np.split(x[:, order], 2, axis=1))


def roll(x, axes, shifts):
    return np.roll(x, shifts, axes)


def down_sample(x, stride_h, stride_w, top_pad=0, bottom_pad=0, left_pad=0, right_pad=0, offsets=(0, 0)):
    padded = np.pad(x, [(0, 0), (0, 0), (top_pad, bottom_pad), (left_pad, right_pad)])
    return padded[..., offsets[0] :: stride_h, offsets[1] :: stride_w]


def space_to_depth(x, blocksize, mode="DCR"):
    phases = [x[..., i::blocksize, j::blocksize] for i, j in np.ndindex(blocksize, blocksize)]
    return np.stack(phases, 1 if mode == "DCR" else 2).reshape(len(x), -1, *phases[0].shape[2:])


def upsample_zero_fill(x, upsample_scale):
    block = np.zeros(upsample_scale)
    block[0, 0] = 1
    return np.kron(x, block)


def check(pool, name, call):
    expected = globals()[name.removeprefix("kneron.")](**call)
    pairs = zip(
        run(pool, name, call).values(), expected if isinstance(expected, tuple) else [expected], strict=True
    )
    for actual, wanted in pairs:
        assert actual.shape == wanted.shape
        np.testing.assert_allclose(actual, wanted, rtol=2e-7 if name == "kneron.invsqrt" else 0)


@both_sizes
@pytest.mark.parametrize("name", catalog.operators("kneron"))
def test_samples(pool, name, large):
    for call in samples(name, large):
        check(pool, name, call)


def test_any_padding_and_region(pool, random):
    for _ in range(100):
        x = random.standard_normal((2, 2, *random.integers(1, 9, 2)), np.float32)
        pads = dict(
            zip(["top_pad", "bottom_pad", "left_pad", "right_pad"], random.integers(6, size=4), strict=True)
        )
        strides = {"stride_h": random.integers(1, 12), "stride_w": random.integers(1, 12)}
        check(pool, "kneron.down_sample", {"x": x, **pads, **strides, "offsets": random.integers(2, size=2)})
        region = {
            "roi": random.integers(-9, 20, 4),
            "roi_kernel": random.integers(1, 6, 2),
            "spatial_scale": 0.5,
        }
        check(pool, "kneron.max_roi_pool", {"x": x, **region})


def test_special_values(pool):
    np.testing.assert_array_equal(pool.kneron.invsqrt([0, -1, np.inf, 4]), [np.inf, np.nan, 0, 0.5])
    assert np.signbit(pool.kneron.scale([-0.0], [2.0])).all()
    x = np.float32([[[[1, np.nan, -np.inf, -np.inf]]]])
    pooled = pool.kneron.max_roi_pool(x, roi=[0, 0, 5, 0], roi_kernel=[1, 3])
    np.testing.assert_array_equal(pooled.ravel(), [np.nan, -np.inf, 0])
    assert pool.kneron.roll(np.float32(3), axes=[], shifts=[]) == 3


@pytest.mark.parametrize(
    ("name", "settings", "reason"),
    [
        ("space_to_depth", {"blocksize": 2, "mode": "crd"}, "mode is 'crd', but the rule is mode in ['DCR'"),
        ("channel_shuffle", {"group": 2, "mode": "odd"}, "KneronChannelShuffle: mode is 'odd'"),
        ("channel_split", {"mode": "front"}, "mode is 'front'"),
        ("channel_split", {"mode": 1}, "mode is 1, but must be a string"),
        ("channel_split", {"mode": "\x1b[2J"}, "mode is '\\x1b[2J', but must have"),
        ("cast", {"out_format": 18}, "out_format is 18"),
        ("cast", {"out_channel_seq": 4}, "out_channel_seq is 4"),
        ("space_to_depth", {"blocksize": 0}, "blocksize is 0, but the rule is"),
        ("space_to_depth", {"blocksize": 4}, "W (an extent of x) is 6"),
        ("channel_shuffle", {"group": 3}, "group is 3, but the rule is C % group == 0"),
        ("down_sample", {"offsets": [0, -1]}, "offsets is (0, -1)"),
        ("down_sample", {"top_pad": -1}, "top_pad is -1, but must be from 0"),
        ("roll", {"axes": [4], "shifts": [1]}, "axes is (4,)"),
        ("roll", {"axes": [0, 1], "shifts": [1]}, "len(axes) == len(shifts)"),
        ("scale", {"scale": [1.0, 2.0]}, "scale.dims is (2,)"),
        ("upsample_zero_fill", {"upsample_scale": [1, 2, 3]}, "has 3 entries, but must have 2"),
    ],
)
def test_refusals(pool, name, settings, reason):
    with refused(reason):
        pool.operator(f"kneron.{name}")(np.ones((1, 4, 4, 6), np.float32), **settings)


def test_a_corner_of_a_region_keeps_its_digits(pool):
    """The second bin starts in the middle of the region, at column 2. Float32 would move that to column 1."""
    x = np.float32([[[[1, 9, 3, 2]]]])
    roi = [-(2**25) + 2, 0, 2**25 + 1, 0]
    assert pool.kneron.max_roi_pool(x, roi=roi, roi_kernel=[1, 2]).ravel().tolist() == [9, 3]
