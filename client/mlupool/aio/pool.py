"""`connect` and `Pool`, the entry points of the asyncio API."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from mlupool.aio.threads import in_thread
from mlupool.arrays import inputs
from mlupool.arrays.contexts import Contexts
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.inputs import HostArray
from mlupool.arrays.pool import INSPECT, MARK, BasePool
from mlupool.arrays.results import DeviceArrays, arrays_in, with_hosts
from mlupool.transport import placement
from mlupool.transport.connector import Connector
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.v1.pool_pb2 import Open

if TYPE_CHECKING:
    from mlupool.aio.calls import AsyncCalls

P = ParamSpec("P")
T = TypeVar("T")


class Pool(BasePool[DeviceArray, DeviceArrays]):
    """A context on one device of a pool, for the tasks of one event loop. Its calls run in the order they are made."""

    _contexts: "Contexts[AsyncCalls]"

    async def upload(self, array: HostArray) -> DeviceArray:
        """As `to_device`, but the loop does not copy a large array. So the array must not change until this returns."""
        host = inputs.to_ndarray("the array", array, inputs.plain_dtype)
        return await self._contexts.current().upload_in_place(host)

    async def to_host(self, *results: Any) -> list[Any]:
        """As awaiting each array, but in one round trip for all. It takes what the NumPy API's `to_host` does."""
        return list(with_hosts(results, iter(await self._memory.fetch(list(arrays_in(results))))))

    async def shape(self, array: DeviceArray) -> tuple[int, ...]:
        """Waits for a shape that depends on data. From then on the array's own `shape` and `len` have it."""
        return array.shape if array.is_sized else await self._contexts.current().fetch_shape(array)

    async def run(
        self, function: Callable[Concatenate[Self, P], Awaitable[T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Awaits `function(pool, *args, **kwargs)`. With `reconnect`, does so again if the context is lost under it."""
        for runs in count(1):
            memory = self._contexts.current()
            try:
                return await function(self, *args, **kwargs)
            except Unavailable:
                # A context that never had a carrier has already waited for the server as long as it may.
                if not (memory.link.has_carrier and self._contexts.may_run_again(memory, runs)):
                    raise
        raise AssertionError("the count never ends")

    async def drain(self) -> None:
        """Waits while the device is far behind. A loop that awaits none of its results must await this."""
        await self._contexts.current().link.drain()

    async def sync(self) -> None:
        """Waits for all queued work. A call that failed raises when its result is awaited, and not here."""
        await self._contexts.current().ask(MARK)

    async def memory_info(self) -> tuple[int, int]:
        """The device's free and total bytes, once the queued work has run."""
        result = await self.run(lambda pool: pool._contexts.current().ask(INSPECT))
        return result.free_memory, self.figures.memory

    async def close(self) -> None:
        """Frees all that the context holds. Its device arrays can no longer be read."""
        await in_thread(self._contexts.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class Connecting(Coroutine[Any, Any, Pool]):
    """What `connect` gives: a coroutine for the pool. With `async with`, it also closes the pool."""

    def __init__(self, opening: Coroutine[Any, Any, Pool]) -> None:
        self._opening = opening

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *error: Any) -> Any:
        return self._opening.throw(*error)

    def close(self) -> None:
        self._opening.close()

    def __await__(self) -> Generator[Any, None, Pool]:
        return self._opening.__await__()

    async def __aenter__(self) -> Pool:
        self._pool = await self._opening
        return self._pool

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close()


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    device: int | None = None,
    model: str | None = None,
    exclusive: bool | None = None,
    wait: float | None = None,
    reconnect: bool = False,
) -> Connecting:
    """Opens a context on one device of a pool. Await it, or use `async with`. `mlupool.connect` has the arguments."""
    opening = placement.request(count=1, ordinal=device, model=model, exclusive=exclusive, wait=wait)

    async def open_pool() -> Pool:
        return await in_thread(partial(_open, address, token, opening, asyncio.get_running_loop(), reconnect))

    return Connecting(open_pool())


def _open(
    address: str | None, token: str | None, opening: Open, loop: asyncio.AbstractEventLoop, reconnect: bool
) -> Pool:
    """Also loads every library and ml_dtypes, each of which would otherwise block the loop at its first use."""
    from mlupool.aio.opening import open_contexts
    from mlupool_proto.declare import libraries
    from mlupool_proto.libraries import catalog

    contexts = open_contexts(Connector(address, token, opening), loop, reconnect)
    pool = Pool(contexts, partial(_call_current, contexts) if reconnect else contexts.latest.call)
    for library in libraries.every_library():
        catalog.operators(library.name)
        library.launch_messages()
        getattr(pool, library.attribute)
    dtypes.to_numpy(dtypes.BFLOAT16)
    return pool


def _call_current(contexts: "Contexts[AsyncCalls]", name: str, arrays: list[Any], settings: list[Any]) -> Any:
    return contexts.current().call(name, arrays, settings)
