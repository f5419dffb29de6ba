"""Moves CPU tensors to a device of the pool, and results back."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mlupool.arrays import reading
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.pool import Pool
from mlupool.torch import openmp, pages
from mlupool.torch.dtypes import TORCH_DTYPES, numpy_dtype
from mlupool.torch.residents import Residents
from mlupool_proto.types.errors import Refused

NHWC, NCHW = (0, 2, 3, 1), (0, 3, 1, 2)
"""The axes that permute NCHW maps to channels-last ones, and back."""


class Device:
    """A context of the NumPy API, with the conversions between tensors and its device arrays.

    A tensor travels as it lies in memory, and the device transposes it. So pass a permuted view, and make no
    contiguous copy first.
    """

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.ops = pool.ops
        self._memory = pool._memory
        self._are_cores_free = False
        self.call = self._memory.call_on_device
        # On the server's host, a copy costs no more than finding out that it is not needed.
        self.residents = Residents(pool.memory_info()[0]) if self._memory.is_remote else None

    def is_lost(self) -> bool:
        link = self._memory.link
        if not link.lost:
            link.notice_loss()
        return link.lost is not None

    def upload(self, tensor: Tensor) -> DeviceArray:
        """A device array with the tensor's shape and values."""
        order = _memory_order(tensor)
        dense = tensor if order is None else tensor.permute(order)
        host = host_view(dense.resolve_conj().resolve_neg().contiguous())
        if is_large := host.nbytes > self._memory.queued_bytes:
            self._free_the_cores()
        upload = self._memory.upload
        array = self.residents.find(tensor, host, upload) if self.residents else upload(host)
        if order is not None:
            array = array.transpose(*map(order.index, range(len(order))))
            if is_large:  # The device transposes while the caller prepares its next tensor.
                self._memory.link.flush()
        return array

    def upload_float32(self, tensor: Tensor) -> DeviceArray:
        """As `upload`, and the device widens 16-bit floats. `fill` narrows a result again."""
        if tensor.dtype is torch.float32:
            return self.upload(tensor)
        if tensor.dtype not in (torch.float16, torch.bfloat16):
            raise Refused(f"it takes floats of 16 or 32 bits, and a tensor is {tensor.dtype}")
        return self.upload(tensor).astype(np.float32)

    def download(self, *arrays: DeviceArray) -> tuple[Tensor, ...]:
        """New contiguous tensors, in one round trip."""
        return self._fetch(arrays, [None] * len(arrays))

    def fill(self, *pairs: tuple[Tensor, DeviceArray]) -> None:
        """Overwrites each tensor with an array of its shape, in one round trip. It keeps its dtype and layout."""
        dense, arrays = [], []
        for tensor, array in pairs:
            order = _memory_order(tensor)
            dense.append(tensor.detach() if order is None else tensor.detach().permute(order))
            arrays.append(array if order is None else array.transpose(*order))
        self._fetch(tuple(arrays), dense)

    def _free_the_cores(self) -> None:
        """Precedes a wait for the device. It acts only once in a call, as a second time would wake the threads."""
        if not (self._are_cores_free or self._memory.is_remote):
            self._are_cores_free = True
            openmp.stop_spinning()

    def _fetch(self, arrays: tuple[DeviceArray, ...], targets: list[Any]) -> tuple[Tensor, ...]:
        """Copies each array to its target, or to a new tensor where that is None."""
        memory = self._memory
        self._free_the_cores()
        self._are_cores_free = False
        arrived = reading.wait(memory.link, reading.read(memory, arrays))
        for array, target in zip(arrays, targets, strict=True):
            if target is not None and target.shape != array.shape:
                raise Refused(f"an output has shape {tuple(target.shape)}, but the result has {array.shape}")
        tensors = []
        for array, target, data in zip(arrays, targets, arrived, strict=True):
            dtype = TORCH_DTYPES[array.dtype]
            fits = target is not None and target.dtype == dtype and target.is_contiguous()
            host = host_view(
                tensor := target if fits else torch.empty(array.shape, dtype=dtype, device="cpu")
            )
            pages.advise_huge(host)
            if data is None:
                reading.copy_large(memory, array, into=host)
            else:
                np.copyto(host, data)
            if self.residents:
                self.residents.keep(tensor, host, array)
            tensors.append(tensor if fits or target is None else target.copy_(tensor))
        return tuple(tensors)


def _memory_order(tensor: Tensor) -> list[int] | None:
    """The axes from the widest stride to the narrowest, or None if they are in that order already."""
    if tensor.is_contiguous():
        return None
    order = sorted(range(tensor.ndim), key=tensor.stride().__getitem__, reverse=True)
    return None if order == sorted(order) else order


def host_view(tensor: Tensor) -> NDArray[Any]:
    """A NumPy array over a tensor's memory. Not by `Tensor.numpy`, after which the storage can never be resized."""
    dtype, tensor = numpy_dtype(tensor.dtype), tensor.detach().resolve_neg()
    if tensor.dtype in (torch.bfloat16, torch.complex32):  # NumPy takes neither by DLPack.
        tensor = tensor.view(torch.int16 if dtype.itemsize == 2 else torch.int32)
    view = np.from_dlpack(tensor)
    # Some releases of NumPy give only read-only arrays that way.
    return (view if view.flags.writeable else tensor.numpy()).view(dtype)
