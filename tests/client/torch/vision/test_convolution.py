from functools import partial

import pytest
import torch
from torchvision import ops

from tests.support.stock import assert_same

pytestmark = pytest.mark.usefixtures("installed")


def layer(batch=2, window=(3, 3), groups=1, offset_groups=1, stride=(1, 1), padding=(1, 1), dilation=(1, 1)):
    """A function of the maps, offsets, weight, bias and mask, and those tensors."""
    torch.manual_seed(0)
    maps, weight = torch.randn(batch, 12, 9, 11), torch.randn(6, 12 // groups, *window) / 8
    size = torch.conv2d(maps, weight, None, stride, padding, dilation, groups).shape[2:]
    taps = offset_groups * window[0] * window[1]
    offset, mask = 2 * torch.randn(batch, 2 * taps, *size), torch.rand(batch, taps, *size)

    def convolve(maps, offset, weight, bias=None, mask=None):
        return ops.deform_conv2d(maps, offset, weight, bias, stride, padding, dilation, mask)

    return convolve, [one.requires_grad_() for one in (maps, offset, weight, torch.randn(6), mask)]


@pytest.mark.parametrize("count", [3, 4, 5], ids=["plain", "bias", "bias and mask"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"batch": 0},
        {"window": (1, 1), "padding": (0, 0)},
        {"groups": 2, "offset_groups": 3},
        {"window": (3, 2), "stride": (2, 1), "padding": (1, 3), "dilation": (2, 3), "groups": 3},
    ],
    ids=str,
)
def test_values_and_gradients_are_stock(settings, count):
    convolve, tensors = layer(**settings)
    assert_same(convolve, *tensors[:count])


@pytest.mark.parametrize("change", [torch.zeros_like, torch.round, partial(torch.mul, other=1e3)])
def test_taps_on_whole_pixels_and_far_outside(change):
    convolve, tensors = layer()
    tensors[1] = change(tensors[1]).detach().requires_grad_()
    assert_same(convolve, *tensors)


def test_channels_last_tensors_give_the_stock_strides():
    convolve, tensors = layer()
    last = [one.to(memory_format=torch.channels_last) if one.ndim == 4 else one for one in tensors]
    assert_same(convolve, *last)
    assert_same(lambda *tensors: convolve(*tensors).mean(), *last)


def test_halves_give_the_result_of_their_floats():
    convolve, tensors = layer()
    assert_same(
        convolve,
        *(one.half() for one in tensors),
        reference=lambda *tensors: convolve(*(one.float() for one in tensors)).half(),
        rtol=5e-3,
        atol=5e-3,
    )


def test_float64_goes_to_the_original(fallbacks):
    convolve, tensors = layer()
    assert_same(convolve, *(one.double() for one in tensors), rtol=0, atol=0)
    assert ["float64" in reason for reason in fallbacks()] == [True, True]


def test_a_mistake_gets_torchvisions_error(fallbacks):
    convolve, (maps, offset, weight, _, _) = layer()
    with pytest.raises(RuntimeError, match="offset output dims"):
        convolve(maps, offset[:, :, 1:], weight)
    assert len(fallbacks()) == 1
