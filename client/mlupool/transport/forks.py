"""A forked child lets go of its parent's contexts, and opens its own on direct sockets, with no gRPC."""

import ctypes
import os
import socket
from collections.abc import Callable
from typing import Protocol
from weakref import WeakSet

from mlupool_proto.types.errors import Unavailable

_REMEDY = "fork before the first call, or use the 'spawn' or 'forkserver' start method"
PARENTS = Unavailable(
    "this process was forked, and that belongs to its parent's context; connect again here, and copy any data anew"
)
NO_GRPC = Unavailable(
    f"this process was forked from one that had used gRPC, which does not survive a fork; {_REMEDY}"
)
NO_DIRECT_SOCKET = Unavailable(
    "this process was forked from one that had used gRPC, which does not survive a fork, so it needs a direct socket; "
    f"but its parent was offered none at this address, or MLUPOOL_DIRECT is 0; {_REMEDY}"
)


class Inherited(Protocol):
    def abandon(self) -> None:
        """Lets go of the resource in a forked child. Takes no lock, as a thread that is gone may hold it."""


forked = False
"""True if this process, or one that it descends from, was forked after mlupool had used gRPC."""
grpc_has_fork_handlers = False
"""True once gRPC has made a channel, and so has registered its own handlers with `pthread_atfork`."""
_has_used_grpc = False
_inherited: WeakSet[Inherited] = WeakSet()
# Not a weak set: that runs Python code when a member dies, and a signal handler's exception would be lost there.
_sockets: set[socket.socket] = set()


def use_grpc() -> None:
    """Call it before each use of gRPC. Raises in a forked child."""
    global _has_used_grpc
    if forked:
        raise NO_GRPC.again()
    _has_used_grpc = True


def track(resource: Inherited) -> None:
    _inherited.add(resource)


def track_socket(connection: socket.socket) -> None:
    """A child closes its copy, or the server would not see the connection end with the parent."""
    _sockets.difference_update([one for one in list(_sockets) if one.fileno() < 0])
    _sockets.add(connection)


def in_child(reset: Callable[[], None]) -> None:
    """Has each forked child call a function that resets a module's state."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


def keep_forever(value: object) -> None:
    """Stops an object's destructors from running, even at exit."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _in_child() -> None:
    global forked
    forked = _has_used_grpc
    for resource in list(_inherited):
        resource.abandon()
    for connection in list(_sockets):
        connection.close()
    _inherited.clear()


in_child(_in_child)
