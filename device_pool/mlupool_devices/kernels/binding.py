"""Registers kernels, and *binds* a checked call: ties it to its kernel and to arrays over the device's memory."""

import mmap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlupool_proto.declare import Operator
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes
from mlupool_proto.types.tensors import TensorSpec

Array = NDArray[Any]
Kernel = Callable[..., int | None]
Bound = Callable[[], object]
"""Runs a launch. What it returns is the HostCount if the operator has one, and otherwise means nothing."""

K = TypeVar("K", bound=Kernel)
S = TypeVar("S", bound=Callable[..., Bound])


@dataclass(slots=True, eq=False)
class FloatStatus:
    """A context's register that remembers whether a launch has computed NaN or infinity, as Ascend's does."""

    is_set: bool = False


class _Registered(NamedTuple):
    function: Callable[..., Any]
    widen: bool
    staged: bool


_HALVES = f"{__package__}.simd.halves"
_BITS: dict[int, np.dtype[Any]] = {
    dtypes.HALF: np.dtype(np.uint16),
    dtypes.BFLOAT16: np.dtype(np.uint16),
    dtypes.COMPLEX_HALF: np.dtype(np.uint32),
}
_kernels: dict[type[Operator], _Registered] = {}


def kernel(operator: type[Operator], *, widen: bool = True) -> Callable[[K], K]:
    """Marks an operator's kernel. It takes the call, then each tensor in declared order: an array, a list, or None.

    Tensors of 16-bit floats arrive as float32 copies, or without `widen` as their bits in unsigned integers.
    The kernel returns the operator's HostCount, if it has one, and raises Fault for data that it cannot use.
    """

    def register(function: K) -> K:
        _kernels[operator] = _Registered(function, widen, staged=False)
        return function

    return register


def staged_kernel(operator: type[Operator], *, widen: bool = True) -> Callable[[S], S]:
    """Marks a kernel in two stages: a function with a kernel's parameters, which only returns a `Bound`.

    The first stage touches no element. A repeated launch runs only the second, so views and choices are made once.
    """

    def register(function: S) -> S:
        _kernels[operator] = _Registered(function, widen, staged=True)
        return function

    return register


def modules_for(call: Operator) -> tuple[str, ...]:
    """The modules to import before `bind`. Importing one compiles it, or loads it from the disk cache."""
    if call.clears:
        return ()
    for spec in call.specs.values():
        if spec.dtype in _BITS:
            return _module_of(call.__module__), _HALVES
    return (_module_of(call.__module__),)


def every_module() -> list[str]:
    return [_HALVES, *dict.fromkeys(_module_of(one.__module__) for one in catalog.every_operator().values())]


@cache
def _module_of(declaration: str) -> str:
    return declaration.replace("mlupool_proto.libraries", "mlupool_devices.kernels", 1)


@cache
def _element_type(dtype: int) -> np.dtype[Any]:
    return _BITS.get(dtype) or dtypes.to_numpy(dtype)


def view(mapping: mmap.mmap, spec: TensorSpec, offset: int) -> Array:
    dtype = _element_type(spec.dtype)
    if spec.contiguous or not spec.count:
        return np.ndarray(spec.dims, dtype, mapping, offset)
    steps = [
        dtype.itemsize * step if extent > 1 else 0
        for extent, step in zip(spec.dims, spec.strides, strict=True)
    ]
    return np.ndarray(spec.dims, dtype, mapping, offset, steps)


def bind(call: Operator, mapping: mmap.mmap, offsets: Sequence[int]) -> Bound:
    """The launch, ready to run any number of times. `offsets` has one for each tensor that is present."""
    if call.clears:
        return partial(_clear, list(map(partial(view, mapping), call.specs.values(), offsets)))
    function, widen, staged = _kernels[type(call)]
    scope, places = vars(call), iter(offsets)
    arrays: list[Array | None] = []
    has_halves = False
    for name in call.tensors:
        if (spec := scope[name]) is None:
            arrays.append(None)
        else:
            arrays.append(view(mapping, spec, next(places)))
            has_halves |= spec.dtype in _BITS
    if call.lists:
        function = partial(_on_lists, function)
    if widen and has_halves:
        whole = partial(_both_stages, function) if staged else function
        return partial(import_module(_HALVES).run_widened, whole, call, arrays)
    bound: Bound = function(call, *arrays) if staged else partial(function, call, *arrays)
    return bound


def _on_lists(function: Callable[..., Any], call: Operator, *arrays: Array | None) -> Any:
    """A checked call has each tensor of a list by itself. This gathers them again for the kernel."""
    scope, rest = vars(call), iter(arrays)
    declared = type(call).tensors.values()
    return function(
        call, *[[next(rest) for _ in scope[one.name]] if one.many else next(rest) for one in declared]
    )


def _both_stages(function: Callable[..., Bound], *arguments: Any) -> object:
    return function(*arguments)()


def _clear(arrays: Iterable[Array]) -> None:
    for array in arrays:
        array.fill(0)
