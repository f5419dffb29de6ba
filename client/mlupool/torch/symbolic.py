"""Evaluates a declaration's shapes on PyTorch's symbolic sizes, which its checks could not take."""

from collections.abc import Mapping
from math import prod
from typing import Any, NamedTuple

import torch

from mlupool.torch.dtypes import numpy_dtype, torch_dtype
from mlupool_proto.declare import Deduced, Ints, Output
from mlupool_proto.declare.arrays import ArrayForm, to_length
from mlupool_proto.declare.expressions import VOCABULARY, Expression
from mlupool_proto.declare.parameters import Setting, Tensor
from mlupool_proto.declare.shapes import Pattern
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.models import MLU590


def plain_setting(setting: Setting[Any], value: Any) -> Any:
    """A custom operator's setting, as the NumPy API takes it. A list of one number stands for that number repeated."""
    if isinstance(value, list | tuple):
        return value[0] if len(value) == 1 else tuple(value)
    if value is not None and setting.type.enum:
        return setting.member(value)
    return value


class _Spec(NamedTuple):
    """What the expressions read of a TensorSpec."""

    layout: int
    dtype: int
    dims: tuple[Any, ...]
    rank: int
    count: Any


class SymbolicScope(dict[str, Any]):
    """The settings, tensors and named dimensions of one call, which is not checked.

    A deduced value is worked out only when it is read, as comparing a symbol makes the compiler specialize on it.
    """

    def __init__(
        self, form: ArrayForm, tensors: Mapping[str, torch.Tensor | None], settings: Mapping[str, Any]
    ) -> None:
        super().__init__(__builtins__=VOCABULARY, device=MLU590)
        self._deduced = {name: Expression(text) for name, text in form.operator.deduce.items()}
        self._lists: dict[str, tuple[Ints, Any]] = {}
        for setting in form.all_settings:
            if (value := plain_setting(setting, settings.get(setting.name))) is None:
                value = setting.default
            if isinstance(setting, Ints):
                self._lists[setting.name] = setting, value
            else:
                (self._deduced if isinstance(value, Deduced) else self)[setting.name] = value
        declared = [form.operator.tensors[name] for name in tensors]
        for one in declared:
            self[one.name] = None if (tensor := tensors[one.name]) is None else self._spec(one, tensor)
        for one in declared:
            if self[one.name] is not None:
                self._name_dimensions(one)
            elif getattr(one, "may_omit", False):
                self.setdefault(one.pattern(self).words[0], 0)

    def __missing__(self, name: str) -> Any:
        if name in self._lists:
            setting, value = self._lists[name]
            value = value(self) if isinstance(value, Deduced) else value
            if isinstance(value, torch.SymInt):  # `to_length` repeats only a plain integer.
                value = (value,) * len(to_length(setting, 0, self))
            self[name] = to_length(setting, value, self)
        else:
            self[name] = self._deduced[name](self)
        return self[name]

    def has(self, name: str) -> bool:
        return name in self or name in self._lists or name in self._deduced

    def zeros(self, name: str) -> torch.Tensor:
        """A tensor like one that the call was given."""
        return torch.zeros(self[name].dims, dtype=torch_dtype(self[name].dtype), device="cpu")

    def empty(self, output: Output, place: torch.device | str) -> torch.Tensor | None:
        """A tensor like the output, or None if the call has none."""
        if output.wanted and not output.wanted(self):
            return None
        pattern = output.pattern(self)
        if output.valid:  # The data decides its length, which all outputs with this count share.
            if output.valid not in self:
                self[output.valid] = torch.library.get_ctx().new_dynamic_size()
            words = pattern.words.copy()
            words[output.cut_axis(self)] = output.valid
            pattern = Pattern(" ".join(words))
        chosen = f"{output.name}_dtype"
        dtype = self[chosen] if chosen in self._deduced else output.allowed_dtypes(self)[0]
        return torch.empty(pattern.shape(self), dtype=torch_dtype(dtype), device=place)

    def _spec(self, declared: Tensor, tensor: torch.Tensor) -> _Spec:
        dims = tuple(tensor.shape)
        dtype = dtypes.from_numpy(numpy_dtype(tensor.dtype))
        return _Spec(declared.layout(self), dtype, dims, len(dims), prod(dims))

    def _name_dimensions(self, declared: Tensor) -> None:
        pattern, dims = declared.pattern(self), self[declared.name].dims
        if not Expression(pattern.has_rank(declared.name))(self):
            raise Refused(f"{declared.name} {pattern.mismatch(dims, self)}")
        for key, extent in pattern.extents(declared.name):
            if key.isidentifier():
                self.setdefault(key, Expression(extent)(self))
