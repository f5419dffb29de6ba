"""`connect` and `Pool`, the entry points of the NumPy API."""

from collections.abc import Callable
from typing import Any, Self

from numpy.typing import NDArray

from mlupool.arrays import inputs
from mlupool.arrays.creation import Creation
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.generated.libraries import Libraries
from mlupool.arrays.inputs import HostArray
from mlupool.transport import placement
from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.encoding import wire


class Pool(Libraries, Creation):
    """A context on one device of a pool. Safe from many threads; its calls run in the order they are made."""

    def __init__(self, connection: Connection) -> None:
        # Imported late: it loads the declarations' language, which would slow `import mlupool` down.
        from mlupool.arrays.calls import Calls

        memory = Calls(connection, 0)
        self._memory: Calls = memory
        self._call = memory.call
        self.model = memory.link.model.name
        """The device's model, such as "MLU590"."""
        self.figures = memory.link.model
        """The model in full, which may be one that only the server's configuration defines."""

    def operator(self, name: str) -> Callable[..., Any]:
        """The method for an operator's full name: `ops.abs` for "abs", and `kneron.roll` for "kneron.roll"."""
        library, _, short = name.rpartition(".")
        method: Callable[..., Any] = getattr(getattr(self, library or "ops"), short)
        return method

    def to_device(self, array: HostArray) -> DeviceArray:
        """Copies an array to the device. A list of numbers becomes float32, or int32 if all are integers."""
        host = inputs.to_ndarray("the array", array, inputs.plain_dtype)
        return self._memory.upload(host)

    def to_host(self, *arrays: DeviceArray, timeout: float | None = None) -> list[NDArray[Any]]:
        """As each array's `numpy`, but in one round trip for all."""
        return self._memory.download(arrays, timeout)

    def sync(self) -> None:
        """Waits for all queued work. A call that failed raises when its result is read, and not here."""
        self._memory.link.ask(wire.command(mark={}))

    def memory_info(self) -> tuple[int, int]:
        """The device's free and total bytes, once the queued work has run."""
        link = self._memory.link
        return link.ask(wire.command(inspect={})).free_memory, link.model.memory

    def close(self) -> None:
        """Frees all that the context holds. Its device arrays can no longer be read."""
        self._memory.close()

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
    """
    target = Target.from_environment(address, token)
    connection = Connection(
        target, placement.request(count=1, ordinal=device, model=model, exclusive=exclusive, wait=wait)
    )
    try:
        return Pool(connection)
    except BaseException:
        connection.close()
        raise
