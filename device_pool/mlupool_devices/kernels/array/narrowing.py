"""Stores what NumPy computed in 64 bits."""

import numpy as np

from mlupool_devices.kernels.binding import Array
from mlupool_proto.types.errors import Fault


def narrow_integers(name: str, values: Array, target: Array) -> None:
    """Copies integers into a narrower type. Raises Fault if one does not fit."""
    limits = np.iinfo(target.dtype)
    for extreme in (int(values.min()), int(values.max())):
        if not limits.min <= extreme <= limits.max:
            raise Fault(f"{name} holds {extreme}, which does not fit {target.dtype}")
    target[...] = values
