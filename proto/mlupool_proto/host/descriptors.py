"""Tells whether the process is about to run out of file descriptors."""

import socket
from contextlib import ExitStack

from mlupool_proto.host.interrupts import suppress


def are_spare(count: int) -> bool:
    with suppress(OSError), ExitStack() as opened:
        for _ in range(count):
            opened.enter_context(socket.socket())
        return True
    return False
