"""Several results, in lists and tuples, which come to the host together."""

from collections.abc import Generator, Iterator
from typing import Any, TypeVar

from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray

Array = TypeVar("Array")
Arrays = TypeVar("Arrays")


class DeviceArrays(list[DeviceArray]):
    """A list of device arrays. Awaiting it gives their NumPy arrays, in one round trip."""

    # By identity, as `asyncio.gather` hashes what it is given.
    __hash__ = object.__hash__  # type: ignore[assignment]

    def __await__(self) -> Generator[Any, None, list[NDArray[Any]]]:
        return to_host(self).__await__()


def as_list(arrays: list[Any]) -> list[Any]:
    """An operator's list of results, which is awaitable if they are on the device."""
    return DeviceArrays(arrays) if arrays and isinstance(arrays[0], DeviceArray) else arrays


async def to_host(results: Any) -> Any:
    arrays = list(arrays_in(results))
    return with_hosts(results, iter(await arrays[0].memory.fetch(arrays) if arrays else ()))


def arrays_in(value: object) -> Iterator[DeviceArray]:
    if isinstance(value, DeviceArray):
        yield value
    elif isinstance(value, list | tuple):
        for part in value:
            yield from arrays_in(part)


def with_hosts(value: Any, hosts: Iterator[NDArray[Any]]) -> Any:
    """The same lists and tuples, with the next of `hosts` in place of each device array."""
    if isinstance(value, DeviceArray):
        return next(hosts)
    if not isinstance(value, list | tuple):
        return value
    parts = [with_hosts(part, hosts) for part in value]
    return parts if isinstance(value, list) else getattr(value, "_make", tuple)(parts)
