"""`connect` and `Pool`, the entry points of the NumPy API."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from numpy.typing import NDArray

from mlupool.arrays import inputs
from mlupool.arrays.contexts import Contexts, RestoredArray
from mlupool.arrays.creation import Creation
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.generated.libraries import Libraries
from mlupool.arrays.inputs import HostArray
from mlupool.arrays.results import Array, Arrays, arrays_in, with_hosts
from mlupool.transport import placement
from mlupool.transport.connection import Connection
from mlupool.transport.connector import Connector
from mlupool_proto.encoding import wire
from mlupool_proto.types.models import Model

if TYPE_CHECKING:
    from mlupool.arrays.calls import Calls

P = ParamSpec("P")
T = TypeVar("T")

MARK = wire.command(mark={})
INSPECT = wire.command(inspect={})


class BasePool(Libraries[Array, Arrays], Creation):
    """What a pool for threads and one for asyncio have in common: all that only queues work."""

    def __init__(self, contexts: Contexts[Any], call: Callable[..., Any]) -> None:
        self._contexts = contexts
        self._call = call
        self.figures: Model = contexts.latest.link.model
        """The model in full, which may be one that only the server's configuration defines."""
        self.model: str = self.figures.name
        """The device's model, such as "MLU590"."""

    @property
    def _memory(self) -> "Calls":
        memory: Calls = self._contexts.current()
        return memory

    def operator(self, name: str) -> Callable[..., Any]:
        """The method for an operator's full name: `ops.abs` for "abs", and `kneron.roll` for "kneron.roll"."""
        library, _, short = name.rpartition(".")
        method: Callable[..., Any] = getattr(getattr(self, library or "ops"), short)
        return method

    def to_device(self, array: HostArray, *, restore: bool = False) -> DeviceArray:
        """Copies an array to the device. A list of numbers becomes float32, or int32 if all are integers.

        With `restore` a copy stays on the host, so that the array outlives a reconnection.
        """
        host = inputs.to_ndarray("the array", array, inputs.plain_dtype)
        return RestoredArray(self._contexts, host.copy()) if restore else self._memory.upload(host)


class Pool(BasePool[NDArray[Any], list[NDArray[Any]]]):
    """A context on one device of a pool. Safe from many threads; its calls run in the order they are made."""

    def run(self, function: Callable[Concatenate[Self, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Gives `function(pool, *args, **kwargs)`. With `reconnect`, calls it again if the context is lost under it."""
        result: T = self._contexts.run(lambda _: function(self, *args, **kwargs))
        return result

    def to_host(self, *results: Any, timeout: float | None = None) -> list[Any]:
        """As each device array's `numpy`, but in one round trip for all, even those inside a list or a tuple.

        Host arrays come back as they are.
        """
        for array in (arrays := list(arrays_in(results))):  # A lost one need not wait for a new context.
            array.memory.check_arrays()
        return list(with_hosts(results, iter(self._memory.download(arrays, timeout))))

    def sync(self) -> None:
        """Waits for all queued work. A call that failed raises when its result is read, and not here."""
        self._memory.link.ask(MARK)

    def memory_info(self) -> tuple[int, int]:
        """The device's free and total bytes, once the queued work has run."""
        return self._contexts.run(lambda memory: memory.link.ask(INSPECT).free_memory), self.figures.memory

    def close(self) -> None:
        """Frees all that the context holds. Its device arrays can no longer be read."""
        self._contexts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    device: int | None = None,
    model: str | None = None,
    exclusive: bool | None = None,
    wait: float | None = None,
    reconnect: bool = False,
) -> Pool:
    """Opens a context on one device of a pool.

    Args:
        address: `host:port` or `unix:path`. The default is MLUPOOL_ADDRESS, and without that a private
            server which ends with the program.
        token: The tenant's token. The default is MLUPOOL_TOKEN.
        device: The device's ordinal in the pool. The default is the least loaded device.
        model: The model that the device must be of. The default is MLUPOOL_MODEL, or any.
        exclusive: Whether no other context may use the device. The default is MLUPOOL_EXCLUSIVE, or no.
        wait: The seconds to wait in line if no device is free. The default is MLUPOOL_WAIT, or 30.
        reconnect: Whether a call opens a new context once this one is lost. It waits up to `wait` for the server.
    """
    opening = placement.request(count=1, ordinal=device, model=model, exclusive=exclusive, wait=wait)
    connector = Connector(address, token, opening)
    first = _open(connector.connect())
    if not reconnect:
        return Pool(Contexts(first), first.call)
    contexts = Contexts(first, lambda _, since, closed: _open(connector.reconnect(since, closed)))
    return Pool(contexts, partial(_call_until_done, contexts))


def _open(connection: Connection) -> "Calls":
    try:
        # Imported late: it loads the declarations' language, which would slow `import mlupool` down.
        from mlupool.arrays.calls import Calls

        link = connection.link(0)
        return Calls(link, connection.welcome, connection.close, is_remote=link.carrier.staging is None)
    except BaseException:
        connection.close()
        raise


def _call_until_done(contexts: "Contexts[Calls]", name: str, arrays: list[Any], settings: list[Any]) -> Any:
    """Operators are pure, so a call that the loss of its context cut short can run again."""
    return contexts.run(lambda memory: memory.call(name, arrays, settings))
