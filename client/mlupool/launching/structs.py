"""A library's struct of settings, such as a MegDNN Param."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, ClassVar

from mlupool_proto.declare import Ints, Operator
from mlupool_proto.declare.arrays import accept_setting, to_length
from mlupool_proto.declare.expressions import new_scope
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused


@dataclass
class Struct:
    """The base of dataclasses whose fields are an operator's settings, perhaps with an underscore after the name.

    A field converts what it is given at once, or raises Refused. None leaves it unset, or a string empty.
    """

    declared: ClassVar[type[Operator]]

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in (names := [field.name for field in fields(self)]):
            known = ", ".join(names) or "none"
            raise AttributeError(f"{type(self).__qualname__} has no field {name!r}; it has {known}")
        if isinstance(setting := self.declared.parameters.get(name.rstrip("_")), Setting):
            try:
                value = _converted(setting, value)
            except Refused as error:
                interrupts.reraise()
                raise error.within(self.declared.c_name) from None
        vars(self)[name] = value
        vars(self).pop("key", None)

    def settings(self) -> dict[str, Any]:
        """The fields' values, by the declaration's names for them."""
        values = {field.name.rstrip("_"): getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if name in self.declared.parameters}

    @cached_property
    def key(self) -> str:
        """The struct's part of a launch's key. Setting a field drops it."""
        return f"{self.declared.full_name} {self.settings()}"


def _converted(setting: Setting[Any], value: Any) -> Any:
    if value is None:
        return "" if setting.type.python == "str" else None
    value = setting.member(accept_setting(setting, value))
    return to_length(setting, value, new_scope({})) if isinstance(setting, Ints) else value
