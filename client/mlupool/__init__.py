"""Runs MLU-OPS operators on a pool of simulated Cambricon MLU devices.

`connect` gives the NumPy API, and `aio.connect` the same for asyncio.
`from mlupool import cnrt, mluop` gives the C-style one.
"""

from mlupool import aio
from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.pool import Pool, connect
from mlupool.errors import last_error
from mlupool.injecting import inject
from mlupool_proto.types.errors import Denied, Error, Fault, Malformed, OutOfMemory, Refused, Unavailable

__all__ = [
    "Denied",
    "DeviceArray",
    "Error",
    "Fault",
    "Malformed",
    "OutOfMemory",
    "Pool",
    "Refused",
    "Unavailable",
    "aio",
    "connect",
    "inject",
    "last_error",
]
