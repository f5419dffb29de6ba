"""A device's settings, which the pool passes to the device's process and to its runners."""

import json
from dataclasses import asdict, dataclass
from typing import Self

from mlupool_proto.types.models import Model
from mlupool_proto.v1.model_pb2 import TIMING_UNSPECIFIED, Timing


@dataclass(frozen=True)
class Settings:
    model: Model
    threads: int
    """The threads that one kernel may use."""
    time_limit: float
    """The seconds that one kernel may run."""
    host_memory: int | None = None
    """The most bytes of the host's RAM that the memory of all the devices together may take."""
    timing: Timing = TIMING_UNSPECIFIED

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(Model(**fields.pop("model")), **fields)
