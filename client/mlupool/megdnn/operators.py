"""The handle, and what the generated classes share."""

from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

from mlupool.cnrt import cnrtErrorNoMem, cnrtQueue_t, cnrtRet_t
from mlupool.errors import last_error
from mlupool.launching import launches
from mlupool.launching.structs import Struct
from mlupool.megdnn.dtype import DType
from mlupool.megdnn.tensors import TensorLayout, TensorND
from mlupool_proto.libraries.megdnn.types import STORED_AS
from mlupool_proto.types.errors import OutOfMemory, Refused

__all__ = ["Handle", "OperatorBase"]

Opr = TypeVar("Opr", bound="OperatorBase")

_STORING = {stored: name for name, stored in STORED_AS.items()}
_INDICES = ("index", "desc")  # The tensors that do not share the quantised type of the others.
_COMMON_TYPE = "common type"  # The key of the shared type among a call's values. It is no parameter's name.


@dataclass
class Handle:
    """Where operators queue their work. With no queue, that is the default one of the thread's current device."""

    queue: cnrtQueue_t = None

    def create_operator(self, kind: type[Opr]) -> Opr:
        return kind(self)


class ParamBase(Struct):
    def __call__(self) -> Self:
        """Lets `opr.param().axis` mean what it does in C++."""
        return self


class OperatorBase:
    """The base of every operator. `param` starts with the header's defaults, and can be changed or replaced."""

    Param: type[ParamBase]

    def __init__(self, handle: Handle | None = None, param: Any = None) -> None:
        self.handle = handle or Handle()
        self.param: Any = param or self.Param()

    def _deduce(self, **arguments: Any) -> list[TensorLayout]:
        """The layout of each output, from the inputs' layouts."""
        declared, values = self.Param.declared, self._values(arguments)
        for tensor in declared.tensors.values():
            if (name := tensor.name) in arguments:
                given = values[name]
                if tensor.many and not isinstance(given, list | tuple):
                    raise self._refused(f"{name} is {given!r:.80}, but must be a list of layouts")
                specs = [self._spec(one.name, layout, values) for one, layout in tensor.spread(given)]
                values[name] = specs if tensor.many else specs[0]
        scope = values | vars(launches.deduce(declared, values))
        return [_layout(name, scope) for name in declared.outputs]

    def _launch(self, key: Any, **arguments: Any) -> Any:
        values = self._values(arguments)
        for name in arguments:
            for one in given if isinstance(given := values[name], list | tuple) else [given]:
                if isinstance(one, TensorND):
                    self._note_type(name, one.layout.dtype, values)
        return launches.launch(self.Param.declared, self.handle.queue, key, values)

    def _values(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The declaration's parameters. As in C++, operators with one kind of Param can share it."""
        param = self.param
        if not (
            isinstance(param, self.Param) or (isinstance(param, ParamBase) and _alike(param, self.Param))
        ):
            raise self._refused(f"param is {param!r:.80}, but must be a {self.Param.__qualname__}")
        return param.settings() | arguments

    def _spec(self, name: str, layout: object, values: dict[str, Any]) -> Any:
        if not isinstance(layout, TensorLayout):
            raise self._refused(f"{name} is {layout!r:.80}, but must be a TensorLayout")
        self._note_type(name, layout.dtype, values)
        return layout.spec

    def _note_type(self, name: str, dtype: DType, values: dict[str, Any]) -> None:
        """Adds the settings that carry a tensor's scale and zero point."""
        declared = self.Param.declared
        if getattr(declared, "may_be_quantised", False) and name not in _INDICES:
            first = values.setdefault(_COMMON_TYPE, dtype)
            if first != dtype and (first.scale or dtype.scale):
                raise self._refused(f"{name} has the type {dtype}, but must have {first}")
        elif dtype.scale and f"{name}_scale" not in declared.parameters:
            raise self._refused(f"{name} has a quantised type, but here it must not")
        values |= {f"{name}_scale": dtype.scale, f"{name}_zero_point": dtype.zero_point}

    def _check(self, code: cnrtRet_t) -> None:
        """Raises an exception if a `cnrt` call has failed."""
        if code:
            kind = OutOfMemory if code == cnrtErrorNoMem else Refused
            raise kind(str(last_error())).within(self.Param.declared.c_name)

    @classmethod
    def _refused(cls, reason: str) -> Exception:
        return Refused(reason).within(cls.Param.declared.c_name)


def _alike(*params: Any) -> bool:
    first, second = ([(field.name, field.type) for field in fields(param)] for param in params)
    return first == second


def _layout(name: str, scope: dict[str, Any]) -> TensorLayout:
    if (spec := scope[name]) is None:
        return TensorLayout()
    if _COMMON_TYPE in scope:
        return TensorLayout(spec.dims, scope[_COMMON_TYPE])
    scale, zero_point = scope.get(f"{name}_scale", 0.0), scope.get(f"{name}_zero_point", 0)
    return TensorLayout(spec.dims, DType(_STORING[spec.dtype], scale, zero_point))
