"""gRPC does not survive a fork. So the child of a connected process gets an error, and cannot harm its parent."""

import ctypes
import os
from typing import Protocol
from weakref import WeakSet

from mlupool_proto.types.errors import Unavailable

FORKED = Unavailable(
    "this process was forked from one that was using mlupool, and gRPC does not survive a fork; "
    "fork before the first call, or use the 'spawn' or 'forkserver' start method"
)


class Inherited(Protocol):
    def abandon(self) -> None:
        """Lets go of the resource in a forked child. Takes no lock, as a thread that is gone may hold it."""


forked = False
_used = False
_inherited: WeakSet[Inherited] = WeakSet()


def check() -> None:
    """Raises in a forked child. Call it before taking a lock, and before the first use of gRPC."""
    global _used
    if forked:
        raise FORKED.again()
    _used = True


def track(resource: Inherited) -> None:
    _inherited.add(resource)


def keep_forever(value: object) -> None:
    """Stops an object's destructors from running, even at exit. gRPC's would cancel the parent's RPCs."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _in_child() -> None:
    global forked
    forked = _used
    for resource in list(_inherited):
        resource.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_child)
