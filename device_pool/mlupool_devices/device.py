"""A device's process: serves the contexts whose sockets the pool hands it, until the pool hangs up."""

import asyncio
import mmap
import os
import pickle
import resource
import socket
import sys
from contextlib import suppress
from functools import partial

import uvloop

from mlupool_devices import collector
from mlupool_devices.clock import REAL_TIME
from mlupool_devices.contexts.connection import Connection
from mlupool_devices.contexts.context import Context
from mlupool_devices.hardware import Hardware
from mlupool_devices.injector import Injector
from mlupool_devices.ipc import control, packets, processes
from mlupool_devices.ipc.shared_messages import SharedBuffers
from mlupool_devices.kernels import threads
from mlupool_devices.sharing.ledger import Ledger
from mlupool_devices.sharing.tenants import TenantUsage
from mlupool_devices.timing.modelled import ModelledContext
from mlupool_devices.timing.timing_only import TimingOnlyContext
from mlupool_proto.host import allocator
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error
from mlupool_proto.v1.injection_pb2 import Injection
from mlupool_proto.v1.model_pb2 import TIMING_MODELLED, TIMING_ONLY

# The share of the limit on open files that contexts may take. The rest is for starting runners and compilers.
_DESCRIPTORS_FOR_CONTEXTS = 15 / 16

_CONTEXTS: dict[int, type[Context]] = {TIMING_MODELLED: ModelledContext, TIMING_ONLY: TimingOnlyContext}


async def serve(start: control.Start, pool_fd: int, report_fd: int, ledger_fd: int) -> None:
    """Serves one device, and ends the process when the pool hangs up on it."""
    loop, pool = asyncio.get_running_loop(), socket.socket(fileno=pool_fd)
    connections: dict[int, Connection] = {}
    opening: set[asyncio.Task[None]] = set()
    ended = asyncio.Event()

    def end_contexts(account: int, error: Error) -> None:
        for connection in list(connections.values()):
            connection.lose(account, error)

    ledger = Ledger(ledger_fd, start.devices)
    hardware = Hardware(
        start.settings, ledger, start.ordinal, Injector(start.ordinal, end_contexts), REAL_TIME
    )
    kind = _CONTEXTS.get(hardware.timing, Context)

    async def listen(connection: Connection, connected: socket.socket, tenant: TenantUsage) -> None:
        if tenant.closing:  # A context that follows a reset must find the old one's memory free.
            await asyncio.wait(tenant.closing)
        await loop.create_unix_connection(lambda: connection, sock=connected)

    def open_context(message: control.Open, fds: list[int]) -> None:
        try:
            if fds[1] >= resource.getrlimit(resource.RLIMIT_NOFILE)[0] * _DESCRIPTORS_FOR_CONTEXTS:
                raise OSError  # The lowest free number is always taken first, so few are left.
            is_relayed = message.peer is control.Peer.RELAY
            shared = SharedBuffers(fds[1], is_device=True) if is_relayed else mmap.mmap(fds[1], 0)
        except (IndexError, OSError):  # Out of descriptors. The client learns that its context is lost.
            for fd in fds:
                os.close(fd)
            return
        os.close(fds[1])
        usage = hardware.usage.open(message.key, hardware.tenants.find(message.slot, message.serial))
        connection = connections[message.key] = Connection(
            kind,
            hardware,
            usage,
            message.ordinal,
            shared,
            partial(connections.pop, message.key),
            is_borrowed=message.peer is control.Peer.ONE_SHOTS,
        )
        task = loop.create_task(listen(connection, socket.socket(fileno=fds[0]), usage.tenant))
        opening.add(task)
        task.add_done_callback(opening.discard)

    def handle_control() -> None:
        message, fds = packets.receive(pool)
        match message:
            case control.Open():
                open_context(message, fds)
            case control.Evict(key) if key in connections:
                connections[key].close()
            case control.Inject(injection, account):
                hardware.injector.apply(Injection.FromString(injection), account)
            case control.Ping():
                with suppress(ConnectionError):
                    packets.send(pool, os.pwrite(report_fd, pickle.dumps(hardware.report()), 0))
            case None:
                ended.set()

    loop.add_reader(pool, handle_control)
    await ended.wait()
    hardware.stop()
    os._exit(0)  # The kernel frees everything faster than the interpreter would.


def prepare_process() -> None:
    allocator.keep_freed_buffers()
    sys.setswitchinterval(0.0002)  # A thread that loads a kernel must give the GIL back quickly.
    collector.freeze_survivors()
    threads.start(1)
    catalog.operators()


async def _serve_assigned(pool: socket.socket) -> None:
    """Serves each device that the pool assigns to this process: one, or all those of a timing-only pool."""
    loop, hung_up = asyncio.get_running_loop(), asyncio.Event()
    async with asyncio.TaskGroup() as devices:

        def take() -> None:
            start, fds = packets.receive(pool)
            if start:
                devices.create_task(serve(start, *fds))
            else:
                loop.remove_reader(pool)
                hung_up.set()

        loop.add_reader(pool, take)
        await hung_up.wait()


def main() -> None:
    pool_fd, _ = processes.child_arguments()
    prepare_process()
    uvloop.run(_serve_assigned(socket.socket(fileno=int(pool_fd))))


if __name__ == "__main__":
    main()
