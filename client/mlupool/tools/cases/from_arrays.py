"""Captures a call of the NumPy API, whose tensors are arrays and not pointers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.tools.cases.capture import Capture, Launch
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.types import dtypes

Arrays = Sequence[Any]


def captured(capture: Capture, call: Operator, run: Callable[[Arrays], Arrays], inputs: Arrays) -> Arrays:
    form, scope = array_form(type(call)), vars(call)
    known = {tensor.name: array for tensor, array in zip(form.inputs, inputs, strict=True)}
    known |= {name: np.zeros([0] * scope[name].rank) for name in call.outputs if _starts_blank(call, name)}

    def read(name: str) -> NDArray[np.uint8] | None:
        """A result that was cut to its valid length gets zeros for the rest."""
        if (array := known.get(name)) is None:
            return None
        whole = np.zeros(scope[name].dims, dtypes.to_numpy(scope[name].dtype))
        whole[tuple(map(slice, array.shape))] = np.asarray(array)
        return whole.reshape(-1).view(np.uint8)

    with capture.around(Launch(call, read, device=0)):
        results = run(inputs)
        for output, array in zip(form.results, results, strict=True):
            if array is not None:
                known[output.pointer] = array
    return results


def _starts_blank(call: Operator, name: str) -> bool:
    return call.outputs[name].partial and vars(call)[name] is not None
