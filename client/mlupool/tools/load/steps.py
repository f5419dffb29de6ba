"""The steps of a request, with their data and the results that they should have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.load.workload import WRONG, Failure
from mlupool_proto.declare.examples import Example
from mlupool_proto.types.elements import astype

# The error allowed, as a share of an output's largest element. Two hosts may round differently.
_TOLERANCE = 1e-4
_HALF_TOLERANCE = 1e-2


@dataclass(frozen=True, eq=False)
class Launch:
    example: Example
    inputs: dict[str, NDArray[Any]] | None
    """None for a timing-only pool's contexts."""
    expected: dict[str, NDArray[Any]] | None
    name: str = ""
    """Its name in a program."""
    results_of: Mapping[str, str] = field(default_factory=dict)
    """The inputs that are outputs of earlier steps, each as "STEP.OUTPUT". They are not in `inputs`."""
    stored: frozenset[str] = frozenset()
    """Those of `inputs` that are uploaded once."""
    outputs: Sequence[str] = ()
    """Those that a program asks for, which is none if a later step uses one."""

    def verify(self, results: dict[str, NDArray[Any]]) -> Failure | None:
        for name, wanted in (self.expected or {}).items():
            if difference := _difference(results[name], wanted):
                return Failure(WRONG, f"{name} of {self.example.operator.full_name} {difference}")
        return None


@dataclass(frozen=True)
class Copy:
    size: int
    up: bool

    def content(self) -> NDArray[np.uint8]:
        return np.frombuffer(np.random.default_rng(self.size).bytes(self.size), np.uint8).reshape(1, -1)


@dataclass(frozen=True, eq=False)
class Variant:
    """One request, exactly as it is sent."""

    name: str
    weight: float
    tenant: str | None
    steps: Sequence[Launch | Copy]


def _difference(found: NDArray[Any], wanted: NDArray[Any]) -> str | None:
    if (found.shape, found.dtype) != (wanted.shape, wanted.dtype):
        return f"is {found.dtype}{list(found.shape)}, but should be {wanted.dtype}{list(wanted.shape)}"
    if found.tobytes() == wanted.tobytes():
        return None
    if wanted.dtype.kind in "biu":
        wrong = found != wanted
    else:
        tolerance = _HALF_TOLERANCE if wanted.itemsize == 2 else _TOLERANCE
        wide_found, wide_wanted = astype(found, np.complex128), astype(wanted, np.complex128)
        scale = np.abs(wide_wanted[np.isfinite(wide_wanted)]).max(initial=0)
        wrong = ~np.isclose(wide_found, wide_wanted, rtol=0, atol=tolerance * scale, equal_nan=True)
    if not wrong.any():
        return None
    place = np.argwhere(wrong)[0].tolist()
    return f"has {found[*place]} at {place}, but should have {wanted[*place]}"
