import pytest
import torch
from mmcv import ops

from tests.support.stock import assert_same, results_and_gradients

pytestmark = pytest.mark.usefixtures("installed")

# The stride, padding, dilation, groups and deformable groups, and the output's size for 7 x 6 maps and a 3 x 2 filter.
LAYERS = [((1, 1, 1, 1, 1), (7, 7)), (((2, 1), (2, 0), (1, 2), 2, 3), (5, 4))]


def tensors(settings, size, spread=2.0):
    """The maps, offsets, mask, weights and bias."""
    torch.manual_seed(0)
    *_, groups, offset_groups = settings
    made = (
        torch.randn(2, 6, 7, 6),
        spread * torch.randn(2, 12 * offset_groups, *size),
        torch.rand(2, 6 * offset_groups, *size),
        torch.randn(4, 6 // groups, 3, 2),
        torch.randn(4),
    )
    return [one.requires_grad_() for one in made]


# A new layer's offsets are 0, which puts taps on whole coordinates, and some on -1.
@pytest.mark.parametrize("spread", [0, 2])
@pytest.mark.parametrize(("settings", "size"), LAYERS)
def test_against_stock(settings, size, spread):
    maps, offset, mask, weight, bias = tensors(settings, size, spread)
    assert_same(lambda *given: ops.deform_conv2d(*given, *settings), maps, offset, weight)
    assert_same(
        lambda *given: ops.modulated_deform_conv2d(*given, *settings), maps, offset, mask, weight, bias
    )
    assert_same(
        lambda *given: ops.modulated_deform_conv2d(*given, None, *settings), maps, offset, mask, weight
    )


def test_offsets_that_are_larger_than_the_output():
    settings = LAYERS[0][0]
    assert_same(lambda *given: ops.modulated_deform_conv2d(*given, *settings), *tensors(settings, (13, 14)))


def test_larger_offsets_that_are_some_channels_of_another_tensor():
    def convolve(maps, offset, mask, *rest):
        both = torch.cat([offset, mask], 1)
        return ops.modulated_deform_conv2d(maps, both[:, : offset.shape[1]], mask, *rest, *settings)

    settings = LAYERS[0][0]
    assert_same(convolve, *tensors(settings, (13, 14)))


@pytest.mark.parametrize(
    "changes",
    [{"dtype": torch.half}, {"dtype": torch.bfloat16}, {"memory_format": torch.channels_last}],
    ids=str,
)
def test_other_types_and_layouts(changes):
    settings, size = LAYERS[1]
    *given, bias = tensors(settings, size)
    given = [*(one.to(**changes) for one in given), bias.to(changes.get("dtype"))]
    found, expected = (
        results_and_gradients(lambda *given: ops.modulated_deform_conv2d(*given, *settings), *some)
        for some in (given, [one.float().contiguous() for one in given])
    )
    assert {one.dtype for part in found for one in part} == {given[0].dtype}
    torch.testing.assert_close(found, expected, check_dtype=False, rtol=0.02, atol=0.06)
