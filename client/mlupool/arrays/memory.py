"""The device memory of a NumPy API context. All its commands use the default queue, which keeps them in order."""

import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from operator import methodcaller
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays.device_array import Block, DeviceArray, Outline
from mlupool.transport import transfers
from mlupool.transport.link import Link, has_failed
from mlupool.transport.transfers import INLINE_BYTES
from mlupool_proto.encoding import wire
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import OutOfMemory, Refused
from mlupool_proto.types.limits import MIB
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Welcome

_QUEUED_BYTES = 8 * MIB
_VACATE = methodcaller("__setattr__", "occupant", None)
_MOST_UNREAD = 16
_FIRST_UNSIZED = 1 << 63  # Above the link's own addresses.
_SPARE_BLOCKS = 128  # In each size class.

T = TypeVar("T")


class Memory:
    """Makes and fills one context's device arrays. The context ends with `close`, or with this object.

    A new array takes the address of the array of its size class that died last. So a loop's `call` and `free`
    commands repeat byte for byte, and the device need not decode them again.
    """

    def __init__(self, link: Link, welcome: Welcome, close: Callable[..., None], is_remote: bool) -> None:
        """`close` is as a Connection's."""
        self.link = link
        self.welcome = welcome
        self.close = close
        weakref.finalize(self, close, wait=False).atexit = False
        self.is_remote = is_remote
        self._capacity = self.link.model.memory
        self.queued_bytes = _QUEUED_BYTES if self.is_remote else INLINE_BYTES
        """A copy of up to this size waits its turn in the queue, and so needs no round trip of its own."""
        self.unread: deque[weakref.ref[DeviceArray]] = deque(maxlen=_MOST_UNREAD if self.is_remote else 0)
        """The latest results of calls with data-dependent lengths. The next download brings the small ones along."""
        self.were_small: set[Outline] = set()
        """The outlines of unsized arrays that lately took much less than one read."""
        self._spare_blocks: defaultdict[int, deque[Block]] = defaultdict(partial(deque, (), _SPARE_BLOCKS))
        """The blocks whose `free` has been queued, by size class: the bit length of a size in bytes."""
        self._spare_unsized: deque[Block] = deque()
        self._unsized_addresses = count(_FIRST_UNSIZED, 1 << self._capacity.bit_length())
        """Each has room for all the device's memory."""

    def check_arrays(self) -> None:
        """Raises if the context has ended, and its arrays with it."""
        if lost := self.link.lost:
            raise type(lost)(f"the device array is lost: {lost.reason}", lost.status)

    def foreign(self, array: DeviceArray, reason: str) -> Refused:
        """The error for an array of another context. Raises if either context has ended, as that is the real cause."""
        array.memory.check_arrays()
        self.link.check()
        return Refused(reason)

    def reserve(self, size: int | None, outline: Outline, dtype: np.dtype[Any]) -> DeviceArray:
        """An array with an address, but with no memory until `allocate`. Without a size, it is not yet sized."""
        if size is None:
            spare = self._spare_unsized
        elif size > self._capacity:
            raise OutOfMemory(f"cannot allocate {size} bytes: the device has {self._capacity}")
        else:
            spare = self._spare_blocks[size.bit_length()]
        try:
            block = spare.pop() if spare else None
        except IndexError:  # Another thread took the last one.
            interrupts.reraise()
            block = None
        if not block:
            if size is None:
                address = next(self._unsized_addresses)
            else:
                address = self.link.addresses.reserve(1 << size.bit_length())
            block = Block(wire.entry(wire.free(address)))
            block.address, block.recycle = address, spare.append
        return DeviceArray(self, block, outline, dtype, size is not None)  # type: ignore[arg-type]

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

    def upload(self, host: NDArray[Any], *, queued: bool = False) -> DeviceArray:
        """With `queued`, even a large copy waits its turn in the queue."""
        link, size = self.link, host.nbytes
        queued = queued or size <= self.queued_bytes
        array = self.reserve(size, host.shape, host.dtype)
        data = host.tobytes() if size <= INLINE_BYTES else None
        command = wire.command(allocate={"address": array.address, "size": size, "data": data})
        self.allocate([array], link.submit if queued else link.ask, command)
        if size > INLINE_BYTES:
            copy = transfers.queue_upload if queued else transfers.upload
            copy(link, Region(array.address, size), transfers.rows_of(np.ascontiguousarray(host)))
        return array
