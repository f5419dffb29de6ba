"""Changes to other libraries, and how to take them back."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from types import FunctionType
from typing import Any


class Patches(ExitStack):
    """Closing it undoes each change, the latest first. `callback` adds a step of another kind."""

    def set(self, owner: object, name: str, value: object) -> None:
        """Sets an attribute of a module, class or function."""
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, value)

    def wrap_in_place(self, function: Any, wrapper: Callable[..., Any]) -> None:
        """Makes a module's function call `wrapper(original, ...)`, also under names that were imported earlier."""
        original = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
        original.__kwdefaults__ = function.__kwdefaults__
        self.set(function, "__wrapped__", original)
        self.callback(setattr, function, "__kwdefaults__", function.__kwdefaults__)
        self.callback(setattr, function, "__code__", function.__code__)
        function.__kwdefaults__ = {**(function.__kwdefaults__ or {}), "_target": partial(wrapper, original)}
        function.__code__ = _forward.__code__


def _forward(*arguments: Any, _target: Callable[..., Any], **keywords: Any) -> Any:
    """This code runs with another module's globals, so it gets its target as a default."""
    return _target(*arguments, **keywords)
