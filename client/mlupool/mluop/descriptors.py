"""Operator descriptors: the objects behind the generated create, set and destroy functions."""

from typing import Any

from mlupool.mluop.objects import Opaque, live
from mlupool.mluop.statuses import FAILURES, SUCCESS, status_of
from mlupool_proto.declare import Descriptor
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.libraries import catalog
from mlupool_proto.types.enums import Status


class OperatorDescriptor(Opaque):
    """An operator's settings, as C keeps them. Each generated subclass has the name of its declaration."""

    __slots__ = ("stored", "value")

    def __init__(self) -> None:
        self.value: Descriptor | None = None
        """The checked settings, once they are set."""
        self.stored: dict[str, int] = {}
        """Numbers that other functions keep here, whether or not the settings are set."""
        if (declared := _declared(type(self))).starts_set:
            settings = [one for one in declared.parameters.values() if isinstance(one, Setting)]
            self.value = declared.checked({setting.name: setting.default for setting in settings})
        super().__init__()

    def update(self, **values: Any) -> None:
        """Changes some of the settings. If they are refused, the old ones stay."""
        self.value = _declared(type(self)).checked({**(vars(self.value) if self.value else {}), **values})


def _declared(kind: type[OperatorDescriptor]) -> type[Descriptor]:
    return catalog.descriptors()[kind.__name__]


def set_descriptor(kind: type[OperatorDescriptor], desc: object, *arguments: object) -> Status:
    declared = _declared(kind)
    try:
        descriptor = live(declared.argument, desc, kind)
        fields = zip(declared.fields, arguments, strict=True)
        descriptor.update(**{field.key: field.type.accept(field.name, value) for field, value in fields})
    except FAILURES as error:
        return status_of(str(declared.setter), error)
    return SUCCESS


def destroy(kind: type[OperatorDescriptor], desc: object) -> Status:
    declared = _declared(kind)
    try:
        live(declared.destroy_argument or declared.argument, desc, kind, declared.destroy_null).end()
    except FAILURES as error:
        return status_of(f"mluOpDestroy{kind.__name__}", error)
    return SUCCESS
