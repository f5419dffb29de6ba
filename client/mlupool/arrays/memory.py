"""The device memory of a NumPy API context. All its commands use the default queue, which keeps them in order."""

import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from operator import methodcaller
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.device_array import Block, DeviceArray
from mlupool.transport import transfers
from mlupool.transport.carrier import Reply, Rows
from mlupool.transport.connection import Connection
from mlupool.transport.link import has_failed
from mlupool.transport.transfers import INLINE_BYTES
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import OutOfMemory
from mlupool_proto.types.limits import MAX_READ_BYTES, MIB
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import Shape

# Over a network, a copy of up to this size waits its turn in the queue, and so needs no round trip of its own.
_QUEUED_BYTES = 8 * MIB
_VACATE = methodcaller("__setattr__", "occupant", None)
_SPARE_BLOCKS = 128  # In each size class.

T = TypeVar("T")


class Memory:
    """Makes, fills and reads one context's device arrays. The context ends with `close`, or with this object.

    A new array takes the address of the array of its size class that died last. So a loop's `call` and `free`
    commands repeat byte for byte, and the device need not decode them again.
    """

    def __init__(self, connection: Connection, device: int) -> None:
        self.link = connection.link(device)
        self.welcome = connection.welcome
        self.close = connection.close
        weakref.finalize(self, connection.close, wait=False).atexit = False
        self.is_remote = self.link.carrier.staging is None
        self._capacity = self.link.model.memory
        self._queued_bytes = _QUEUED_BYTES if self.is_remote else INLINE_BYTES
        self._spare_blocks: defaultdict[int, deque[Block]] = defaultdict(partial(deque, (), _SPARE_BLOCKS))
        """The blocks whose `free` has been queued, by size class: the bit length of a size in bytes."""

    def reserve(self, size: int, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        """An array with an address, but with no memory until `allocate`."""
        if size > self._capacity:
            raise OutOfMemory(f"cannot allocate {size} bytes: the device has {self._capacity}")
        spare = self._spare_blocks[size.bit_length()]
        try:
            block = spare.pop() if spare else None
        except IndexError:  # Another thread took the last one.
            interrupts.reraise()
            block = None
        if not block:
            address = self.link.addresses.reserve(1 << size.bit_length())
            block = Block(wire.entry(wire.free(address)))
            block.address, block.recycle = address, spare.append
        return DeviceArray(self, block, shape, dtype)

    def allocate(self, arrays: Sequence[DeviceArray], send: Callable[[bytes], T], command: bytes) -> T:
        """Sends the command that allocates the arrays, and gives each a destructor.

        After an interrupt nobody knows whether the command was sent. The arrays then get a `free` that may
        miss, and their addresses are never used again.
        """
        try:
            outcome = send(command)
            for array in arrays:
                array.__del__ = self.link.destructor(array.block, _VACATE, array.block.recycle)
        except BaseException:
            for array in () if has_failed() else arrays:
                array.__del__ = self.link.destructor(wire.entry(self.link.free_if_allocated(array.address)))
            raise
        return outcome

    def upload(self, host: NDArray[Any]) -> DeviceArray:
        link, size = self.link, host.nbytes
        array = self.reserve(size, host.shape, host.dtype)
        data = host.tobytes() if size <= INLINE_BYTES else None
        command = wire.command(allocate={"address": array.address, "size": size, "data": data})
        self.allocate([array], link.ask if size > self._queued_bytes else link.submit, command)
        if size > INLINE_BYTES:
            self._write(Region(array.address, size), transfers.rows_of(np.ascontiguousarray(host)))
        return array

    def read_ahead(self, array: DeviceArray) -> None:
        """Starts the next `download` of an array, if it is small enough to queue."""
        if array.nbytes <= self._queued_bytes:
            array.reads = self._read(Region(array.address, array.nbytes))

    def download(self, array: DeviceArray) -> NDArray[Any]:
        link, region = self.link, Region(array.address, array.nbytes)
        link.check()
        reads, array.reads = array.reads, ()
        if reads or region.size <= self._queued_bytes:
            parts = [link.wait(reply).data[0] for reply in reads or self._read(region)]
            return np.ndarray(array.shape, array.dtype, bytearray().join(parts))
        link.ask(wire.command(mark={}))
        host = np.empty(array.shape, array.dtype)
        transfers.download(link, region, transfers.rows_of(host))
        return host

    def zeros(self, shape: Shape, dtype: np.dtype[Any]) -> DeviceArray:
        size = prod(shape) * dtype.itemsize
        array = self.reserve(size, shape, dtype)
        region = {"address": array.address, "size": size}
        self.allocate([array], self.link.ask, wire.command(allocate=region))
        self.link.submit(wire.command(fill=region))
        return array

    def _write(self, region: Region, rows: Rows) -> None:
        if region.size > self._queued_bytes:
            transfers.upload(self.link, region, rows)
            return
        for piece in region.pieces(MAX_READ_BYTES):
            # With a ticket, a write to an allocation that failed is no fault.
            self.link.post(transfers.write_command(region.part(*piece), rows[piece]))
            self.link.flush()
            self.link.throttle()

    def _read(self, region: Region) -> Sequence[Reply]:
        if region.size <= MAX_READ_BYTES:
            return [self.link.post(transfers.read_command(region))]
        return [reply for piece in region.pieces(MAX_READ_BYTES) for reply in self._read(region.part(*piece))]
