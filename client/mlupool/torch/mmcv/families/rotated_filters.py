"""Active rotating filters. A filter's orientations and taps count as one axis, so it need not be square."""

import numpy as np
from torch import Tensor

from mlupool.torch.device import Device
from mlupool.torch.mmcv.entry_points import entry_point, lite_entry_point
from mlupool_proto.types.errors import Refused


@entry_point
def active_rotated_filter_forward(device: Device, input: Tensor, indices: Tensor, output: Tensor) -> None:
    places = _places(indices)
    filters = device.upload_float32(input.flatten(2)[..., None, None])
    turned = device.ops.active_rotated_filter_forward(filters, device.upload(places[:, None, None]))
    device.fill((output.view(turned.shape), turned))


@lite_entry_point
def active_rotated_filter_backward(
    device: Device, grad_out: Tensor, indices: Tensor, grad_in: Tensor
) -> None:
    """A weight's gradient is the sum of those at its place in each turned copy."""
    places = _places(indices).numpy() - 1
    (outputs, inputs), (weights, turns) = grad_in.shape[:2], places.shape
    # With the planes last, the gather moves whole rows.
    by_place = device.upload_float32(grad_out.reshape(outputs, turns, inputs, weights).permute(1, 3, 0, 2))
    sums = by_place[np.arange(turns), places].sum(1)
    device.fill((grad_in, sums.transpose(1, 2, 0).reshape(tuple(grad_in.shape))))


def _places(indices: Tensor) -> Tensor:
    """For each weight and turn, where it goes, counted from 1."""
    places = indices.flatten(0, 2)
    if ((places < 1) | (places > len(places))).any():
        raise Refused(f"the indices must be from 1 to {len(places)}")
    return places
