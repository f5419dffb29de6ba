from itertools import product

import pytest
import torch
from mmcv import ops
from torch.nn import functional

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")

DTYPES = pytest.mark.parametrize(
    ("dtype", "error"), [(torch.float, 1e-4), (torch.half, 2e-2), (torch.bfloat16, 0.1)], ids=str
)


def normal(*shape, dtype=torch.float):
    seeded = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=seeded).to(dtype).requires_grad_()


def in_float(reference):
    return lambda *given: reference(*(one.float() for one in given)).to(given[0].dtype)


@DTYPES
@pytest.mark.parametrize("function", [ops.carafe, ops.carafe_naive], ids=["carafe", "naive"])
@pytest.mark.parametrize(("batch", "side", "groups", "scale"), [(2, 5, 3, 2), (1, 3, 1, 8), (0, 3, 1, 2)])
def test_carafe(function, batch, side, groups, scale, dtype, error):
    def reference(maps, masks):
        windows = functional.unfold(maps, side, padding=side // 2).view(
            batch, groups, 6 // groups, side**2, 3, 4
        )
        larger = windows.repeat_interleave(scale, 4).repeat_interleave(scale, 5)
        return (larger * masks.unflatten(1, (groups, 1, side**2))).sum(3).flatten(1, 2)

    maps, masks = (
        normal(batch, 6, 3, 4, dtype=dtype),
        normal(batch, groups * side**2, 3 * scale, 4 * scale, dtype=dtype),
    )
    assert_same(
        lambda *given: function(*given, side, groups, scale),
        maps,
        masks,
        reference=in_float(reference),
        rtol=error,
        atol=error,
    )


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_masked_convolution(share):
    torch.manual_seed(0)
    layer, maps, mask = (
        ops.MaskedConv2d(3, 4, (3, 5), padding=(1, 2)),
        torch.randn(1, 3, 6, 7),
        torch.rand(1, 6, 7) < share,
    )
    torch.testing.assert_close(layer(maps, mask), layer(maps) * mask)


def test_a_masked_pixel_outside_the_output_is_named(fallbacks):
    with pytest.raises(NotImplementedError, match="outside the 2 x 2 output"):
        ops.MaskedConv2d(1, 1, 3)(torch.ones(1, 1, 4, 4), torch.ones(1, 4, 4))
    assert len(fallbacks()) == 1


@pytest.mark.parametrize("dtype", [torch.float, torch.half], ids=str)
@pytest.mark.parametrize("kind", ["collect", "distribute"])
@pytest.mark.parametrize(("batch", "size"), [(2, (5, 7)), (1, (2, 4)), (1, (8, 9)), (0, (3, 3))])
def test_psamask(kind, batch, size, dtype):
    assert_same(ops.PSAMask(kind, size), normal(batch, size[0] * size[1], 3, 4, dtype=dtype), rtol=0, atol=0)


def test_psamask_that_is_too_large_for_the_hardware():
    masks = torch.ones(1, 119 * 119, 2, 60, requires_grad=True)
    pairs = ops.PSAMask("collect", (119, 119))(masks)
    pairs.sum().backward()
    assert pairs.eq(1).all()
    assert masks.grad.sum() == pairs.numel()


@pytest.mark.parametrize("dtype", [torch.float, torch.half], ids=str)
def test_tin_shift_moves_the_gradient_as_it_moves_the_frames(dtype):
    shifts = torch.tensor([[0, 1, -2], [4, -9, 3]], dtype=torch.int32)
    clips = normal(2, 4, 6, 5, dtype=dtype)
    expected = torch.zeros_like(clips)
    for clip, frame, channel in product(range(2), range(4), range(6)):
        if 0 <= (source := frame - shifts[clip, channel // 2]) < 4:
            expected[clip, frame, channel] = clips[clip, source, channel]
    shifted = ops.tin_shift(clips, shifts)
    shifted.backward(clips.detach().mT.contiguous().mT)
    assert shifted.equal(expected)
    assert clips.grad.equal(expected)
    assert ops.tin_shift(clips[:0], shifts[:0]).shape == (0, 4, 6, 5)


@pytest.mark.parametrize(("dtype", "error"), [(torch.float, 1e-5), (torch.half, 1e-2)], ids=str)
@pytest.mark.parametrize("shape", [(1, 3, 3, 8), (3, 2, 5, 3)])
@pytest.mark.usefixtures("as_for_lite")
def test_active_rotated_filter(shape, dtype, error):
    torch.manual_seed(0)
    # Some places are named twice, and some never.
    indices = torch.randint(torch.Size(shape[:3]).numel(), shape, dtype=torch.int32) + 1
    filters = normal(3, 2, *shape[:3], dtype=dtype)
    assert_same(lambda filters: ops.active_rotated_filter(filters, indices), filters, rtol=error, atol=error)


def test_active_rotated_filter_reads_by_strides():
    indices = torch.stack([torch.arange(9).roll(turn) + 1 for turn in range(4)], 1).view(1, 3, 3, 4).int()
    filters, factors = normal(2, 3, 1, 3, 3).detach().transpose(0, 1).requires_grad_(), normal(3, 2).detach()
    ops.active_rotated_filter(filters, indices).unflatten(0, (3, 4)).sum((1, 3, 4)).backward(factors)
    torch.testing.assert_close(filters.grad, (4 * factors).view(3, 2, 1, 1, 1).expand_as(filters))


@DTYPES
@pytest.mark.parametrize(
    ("window", "reach", "stride", "padding", "dilation", "step"),
    [
        ((1, 1), 2, (1, 1), (0, 0), (1, 1), 2),
        ((3, 2), 1, (2, 1), (1, 3), (1, 2), 1),
        ((1, 1), 0, (3, 2), (1, 1), (1, 1), 1),
    ],
)
def test_correlation(window, reach, stride, padding, dilation, step, dtype, error):
    def reference(first, second):
        padded, ones = functional.pad(second, [reach * step] * 4), torch.ones(1, 3, *window)
        shifts = range(0, 2 * reach * step + 1, step)
        products = [first * padded[..., y : y + 6, x : x + 7] for y, x in product(shifts, shifts)]
        sums = [functional.conv2d(one, ones, None, stride, padding, dilation) for one in products]
        return torch.cat(sums, 1).unflatten(1, (len(shifts), -1))

    first, second = normal(4, 3, 6, 7, dtype=dtype).chunk(2)
    layer = ops.Correlation(window, reach, stride, padding, dilation, step)
    assert_same(layer, first, second, reference=in_float(reference), rtol=error, atol=error)
