"""A context of the NumPy API whose results all stay on the device until they are awaited."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays import reading
from mlupool.arrays.calls import Calls
from mlupool.arrays.device_array import DeviceArray
from mlupool.transport import transfers
from mlupool.transport.async_link import AsyncLink
from mlupool_proto.encoding import wire
from mlupool_proto.types.errors import Error, Refused
from mlupool_proto.types.regions import Region
from mlupool_proto.v1.pool_pb2 import Result, Welcome

T = TypeVar("T")


class AsyncCalls(Calls):
    """Copies that are too large for the queue take turns on one thread, which starts with the first of them."""

    link: AsyncLink
    _may_wait = False

    def __init__(
        self, link: AsyncLink, welcome: Welcome, close: Callable[..., None], is_remote: bool
    ) -> None:
        super().__init__(link, welcome, close, is_remote)
        self._copier = ThreadPoolExecutor(1, "mlupool-copies")

    def call(
        self, name: str, arrays: list[Any], settings: list[Any], on_device: bool = True
    ) -> Sequence[Any]:
        self.link.admit()
        return Calls.call(self, name, arrays, settings, True)

    def upload(self, host: NDArray[Any], *, queued: bool = True) -> DeviceArray:
        self.link.admit()
        return super().upload(host, queued=True)

    def download(self, arrays: Sequence[DeviceArray], timeout: float | None = None) -> list[NDArray[Any]]:
        raise Refused(
            "reading a device array here would block the event loop; `await array` gives its NumPy array"
        )

    def measure(self, arrays: Sequence[DeviceArray]) -> None:
        if not all(array.is_sized for array in arrays):
            raise Refused(
                "the array's shape depends on data, and waiting for it would block the event loop; "
                "first `await pool.shape(array)`, or await the array"
            )

    async def fetch(self, arrays: Sequence[DeviceArray]) -> list[NDArray[Any]]:
        hosts: list[Any] = await self._drive(reading.read(self, arrays))
        for index, host in enumerate(hosts):
            if host is None:
                hosts[index] = await self._copy(reading.copy_large, self, arrays[index])
        return hosts

    async def fetch_shape(self, array: DeviceArray) -> tuple[int, ...]:
        await self._drive(reading.measure(self, [array]))
        return array.shape

    async def ask(self, command: bytes) -> Result:
        return await self.link.result(self.link.post(command))

    async def upload_in_place(self, host: NDArray[Any]) -> DeviceArray:
        """Reads a large `host` while it sends it, and so makes no copy of its own."""
        if host.nbytes <= transfers.INLINE_BYTES:
            await self.link.drain()
            return self.upload(host)
        array = self.reserve(host.nbytes, host.shape, host.dtype)
        self.allocate(
            [array], self.link.submit, wire.command(allocate={"address": array.address, "size": host.nbytes})
        )
        # A read of nothing waits for the allocation, and reports its error.
        await self.ask(transfers.read_command(Region(array.address, 0)))
        await self._copy(self._fill, array, host)
        return array

    def _fill(self, array: DeviceArray, host: NDArray[Any]) -> None:
        transfers.upload(
            self.link, Region(array.address, host.nbytes), transfers.rows_of(np.ascontiguousarray(host))
        )

    async def _copy(self, function: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._copier, function, *args)

    async def _drive(self, steps: reading.Reading[T]) -> T:
        try:
            reply = next(steps)
            while True:
                try:
                    result = await self.link.result(reply)
                except Error as error:
                    reply = steps.throw(error)
                else:
                    reply = steps.send(result)
        except StopIteration as end:
            value: T = end.value
            return value
        finally:
            steps.close()  # If the task was cancelled, this withdraws its work.
