"""Deformable convolution of NCHW tensors, for torchvision and mmcv alike."""

from typing import Any

import torch
from torch import Tensor

from mlupool.arrays.device_array import DeviceArray
from mlupool.torch.device import NHWC, Device
from mlupool_proto.types.errors import Refused

Pair = tuple[int, int]
"""A setting for the rows, and one for the columns."""


class DeformableConvolution:
    """One layer's maps, offsets and mask on a device, from which its result and its gradients are computed.

    Tensors come in PyTorch's order of axes, and all have one type. Results are channels-last, so fill
    `tensor.permute(NHWC)` or download `array.transpose(NCHW)`.
    """

    def __init__(
        self,
        device: Device,
        maps: Tensor,
        offset: Tensor,
        mask: Tensor | None,
        *,
        stride: Pair,
        padding: Pair,
        dilation: Pair,
        groups: int,
        offset_groups: int,
    ) -> None:
        self._device, self._dtype = device, maps.dtype
        self._inputs = self._upload(maps), self._upload(offset)
        self._keywords: dict[str, Any] = {
            "mask": None if mask is None else self._upload(mask),
            "pad": (padding[0], padding[0], padding[1], padding[1]),
            "stride": stride,
            "dilation": dilation,
            "conv_group": groups,
            "deformable_group": offset_groups,
        }
        self._gradient: tuple[Tensor, DeviceArray] | None = None

    def forward(self, weight: Tensor, bias: Tensor | None) -> DeviceArray:
        biases = None if bias is None else self._upload(bias, (0,))
        result = self._device.ops.dcn_forward(*self._inputs, self._upload(weight), biases, **self._keywords)
        return self._narrow(result)

    def backward_data(
        self, weight: Tensor, gradient: Tensor, *, slope_at_edge: bool = False
    ) -> tuple[DeviceArray, ...]:
        """The gradients of the maps, of the offsets, and of the mask if there is one.

        At a tap on row or column -1, mmcv gives the offset no gradient. torchvision has the `slope_at_edge`.
        """
        results = self._device.ops.dcn_backward_data(
            *self._inputs,
            self._upload(weight),
            self._upload_gradient(gradient),
            slope_at_edge=slope_at_edge,
            **self._keywords,
        )
        return tuple(self._narrow(one) for one in results if one is not None)

    def backward_weight(self, window: Pair, gradient: Tensor, *, with_bias: bool) -> tuple[DeviceArray, ...]:
        """The gradient of weights with this height and width, and that of the bias if it is asked for."""
        results = self._device.ops.dcn_backward_weight(
            *self._inputs,
            self._upload_gradient(gradient),
            filter_height=window[0],
            filter_width=window[1],
            with_bias=with_bias,
            **self._keywords,
        )
        return tuple(self._narrow(one) for one in results if one is not None)

    def _upload(self, tensor: Tensor, axes: tuple[int, ...] = NHWC) -> DeviceArray:
        if tensor.ndim != len(axes):
            raise Refused(f"a tensor has shape {tuple(tensor.shape)}, but must have {len(axes)} axes")
        if tensor.dtype != self._dtype:
            raise Refused(f"the maps are {self._dtype}, but another tensor is {tensor.dtype}")
        upload = self._device.upload_float32 if self._dtype is torch.bfloat16 else self._device.upload
        return upload(tensor.permute(axes))

    def _upload_gradient(self, gradient: Tensor) -> DeviceArray:
        """Both halves of a backward pass share one copy."""
        if self._gradient is None or self._gradient[0] is not gradient:
            self._gradient = gradient, self._upload(gradient)
        return self._gradient[1]

    def _narrow(self, result: DeviceArray) -> DeviceArray:
        return result.astype("bfloat16") if self._dtype is torch.bfloat16 else result
