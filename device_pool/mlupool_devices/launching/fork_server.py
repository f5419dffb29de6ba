"""The device's side of the fork server: a process with the kernels' libraries loaded, from which runners are forked."""

import asyncio
import ctypes
import socket
import subprocess
from contextlib import suppress

from mlupool_devices.ipc import packets, processes
from mlupool_devices.ipc.channel import Channel
from mlupool_devices.launching import runner_process
from mlupool_devices.memory.arena import Arena
from mlupool_devices.memory.host_memory import FRESH_SECONDS
from mlupool_devices.settings import Settings
from mlupool_proto.types.errors import Fault
from mlupool_proto.types.limits import MIB

_PR_SET_CHILD_SUBREAPER = 36
# The RAM that each kind of process does not share, with some to spare.
_SERVER_BYTES, _RUNNER_BYTES = 96 * MIB, 16 * MIB


class ForkServer:
    """The fork server's process. It starts with the first kernel that is not tiny, and its runners outlive it."""

    def __init__(self, settings: Settings, arena: Arena) -> None:
        self._settings = settings
        self._arena = arena
        self._process: subprocess.Popen[bytes] | None = None
        self._requests: socket.socket
        self._has_numba = False
        self._starting = asyncio.Lock()

    async def start(self, *, with_numba: bool) -> bool:
        """Returns when it is ready to fork, and tells whether it has Numba loaded. Do not cancel it."""
        async with self._starting:
            if self._process and self._process.poll() is not None:
                self.stop()
            if self._process and (self._has_numba or not with_numba):
                return self._has_numba
            with self._arena.host.starting_process(_SERVER_BYTES):
                self._process = self._process or self._spawn()
                if not await self._prepare(with_numba):
                    raise Fault(f"the kernel's process {processes.describe_exit(self.stop())} as it started")
            self._has_numba = with_numba
            if self._arena.host.left_for_temporaries() < 8 * _SERVER_BYTES:
                # Its RAM counts twice until the host is measured again, which could fail a first kernel.
                await asyncio.sleep(FRESH_SECONDS)
            return with_numba

    async def fork(self) -> tuple[int, Channel]:
        """The id of a new runner, which is this process's child, and a channel to it. Do not cancel it."""
        with self._arena.host.starting_process(_RUNNER_BYTES):
            ours, theirs = socket.socketpair()
            with theirs, suppress(OSError):  # The channel ends, which tells of it.
                packets.send(self._requests, "fork", [theirs.fileno()])
            channel = await Channel.on(ours)
            try:
                return int(await channel.receive()), channel
            except EOFError:
                raise Fault("the kernel's process could not be started") from None

    def stop(self) -> int:
        """Ends the process, and returns its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        self._requests.close()
        process.kill()
        return process.wait()

    def _spawn(self) -> subprocess.Popen[bytes]:
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
        self._requests, theirs = packets.pair()
        self._requests.setblocking(False)
        with theirs:
            fds = [theirs.fileno(), self._arena.fd]
            return processes.spawn(runner_process.__name__, self._settings.to_json(), fds=fds)

    async def _prepare(self, with_numba: bool) -> bool:
        """False if the process has died."""
        with suppress(ConnectionError):
            packets.send(self._requests, ("prepare", with_numba))
            return bool(await asyncio.get_running_loop().sock_recv(self._requests, 256))
        return False
