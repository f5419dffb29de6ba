"""Binds the server's sockets, and takes connections on those that gRPC does not serve."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory

from mlupool_server.configuration.errors import BadConfig

_RETRY_SECONDS = 0.1


def listen_at(bind: Callable[[str], int], address: str) -> str:
    """Binds the address, and returns it with the port that was chosen."""
    try:
        port = bind(address)
    except RuntimeError:
        raise BadConfig(f"cannot listen on {address}: it is in use, or not open to this user") from None
    return address if address.startswith("unix:") else f"{address.rpartition(':')[0]}:{port}"


def listen_privately(bind: Callable[[str], int]) -> str:
    """Binds a socket that has no name in any folder, so that nothing is left however the process ends.

    It is reached through this process's descriptor for it, which only the same user can follow.
    """
    with TemporaryDirectory(prefix="mlupool-") as folder:
        # The folder's own path may be too long for a socket's.
        path = f"/proc/self/fd/{os.open(folder, os.O_PATH)}/socket"
        bind(f"unix:{path}")
        return f"unix:/proc/{os.getpid()}/fd/{os.open(path, os.O_PATH)}"


async def accept(listener: socket.socket) -> socket.socket:
    while True:
        try:
            return (await asyncio.get_running_loop().sock_accept(listener))[0]
        except OSError:  # Out of descriptors, for now.
            await asyncio.sleep(_RETRY_SECONDS)


@asynccontextmanager
async def accepting(loop: Coroutine[None, None, None]) -> AsyncIterator[None]:
    """Runs a loop of `accept` in the background, and has it let go of its listener before that is closed."""
    task = asyncio.create_task(loop)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
