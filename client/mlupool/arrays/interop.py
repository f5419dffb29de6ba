"""How NumPy and other libraries see a device array: as its copy on the host."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mlupool.arrays import dlpack
from mlupool.arrays.operations import BINARY, Operations, binary

# These read only attributes, and so need no copy.
_OF_ATTRIBUTES = np.shape, np.ndim, np.size, np.result_type, np.iscomplexobj, np.isrealobj
# These write to their first argument. They refuse a device array, but would change its copy in silence.
_IN_PLACE = np.copyto, np.put, np.putmask, np.place, np.put_along_axis, np.fill_diagonal
_HOST = np.empty(0)


class Interoperable(Operations):
    """A base of DeviceArray, with the protocols of NumPy and DLPack."""

    __slots__ = ()

    def numpy(self) -> NDArray[Any]:
        raise NotImplementedError

    def tolist(self) -> Any:
        """Waits for the array, and gives its elements as nested lists of Python numbers."""
        return self.numpy().tolist()

    if not TYPE_CHECKING:  # To a type checker it would make this a host array, with host results.

        def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
            """Waits for the array, and exports a copy in the host's memory."""
            if copy is False:
                raise BufferError("a device array reaches the host only as a copy")
            return dlpack.to_dlpack(self.numpy(), **options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.CPU

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """`host + array` comes here, and runs on the device. All else runs on the host, as does `host += array`."""
        is_operator = method == "__call__" and not options and ufunc.__name__ in BINARY
        if is_operator and isinstance(inputs[0], np.ndarray | np.generic):
            return binary(ufunc.__name__, *inputs)
        if any(isinstance(one, Interoperable) for one in options.get("out", ())) or (
            method == "at" and isinstance(inputs[0], Interoperable)
        ):
            return NotImplemented
        return getattr(ufunc, method)(*map(_on_host, inputs), **_all_on_host(options))

    def __array_function__(
        self, function: Callable[..., Any], types: Any, arguments: Any, options: Mapping[str, Any]
    ) -> Any:
        """Without this, a function such as `np.sum` would call the method of its name, and give a device array."""
        if function not in _OF_ATTRIBUTES and function not in _IN_PLACE:
            arguments, options = tuple(map(_on_host, arguments)), _all_on_host(options)
        return _HOST.__array_function__(function, (np.ndarray,), arguments, options)


def _on_host(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Interoperable) else value


def _all_on_host(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value if name == "out" else _on_host(value) for name, value in options.items()}
