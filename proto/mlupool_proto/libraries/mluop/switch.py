"""Settings that the real library lacks."""

from mlupool_proto.declare import Option, Scope
from mlupool_proto.declare.parameters import Extended, Field


class Switch(Option[bool], Extended[bool]):
    """Turns on another convention than the C function's, for the array interfaces. Declare it last."""

    def __init__(self, doc: str) -> None:
        super().__init__(bool, doc, default=False)

    def message_field(self) -> Field:
        return Field(self.name, self.name, self.type, f"No parameter of the C function. {self.doc}")

    def pack(self, scope: Scope) -> bool:
        return bool(scope[self.name])

    def unpack(self, scope: Scope) -> None:
        scope.setdefault(self.name, False)
