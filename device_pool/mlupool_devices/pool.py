"""The front's handle on the devices: starts their processes, restarts them, and opens contexts on them."""

import asyncio
import logging
import mmap
import os
import pickle
import socket
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import count

from mlupool_devices import warm_up
from mlupool_devices.device_process import DeviceProcess
from mlupool_devices.ipc import control, processes, shared_files, shared_messages
from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.control import Peer
from mlupool_devices.ipc.reports import History, Report
from mlupool_devices.logs import event
from mlupool_devices.settings import Settings
from mlupool_devices.sharing.accounts import Account, Accounts
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import MIB
from mlupool_proto.v1.injection_pb2 import Injection
from mlupool_proto.v1.model_pb2 import TIMING_ONLY

log = logging.getLogger(__name__)

_RESTART_SECONDS = 0.2
_EXIT_SECONDS = 3
# Timeouts for a ping, counted in one-second ticks so that a pause of the whole server does not trip them.
_START_SECONDS = 120
_SILENT_SECONDS = 10
_REFRESH_SECONDS = 1
_REPORT_BYTES = 64 * MIB


class Device:
    """Supervises one device's process. If that dies or stops answering, its contexts end and it is restarted."""

    def __init__(self, ordinal: int, settings: Settings, accounts: Accounts, host: DeviceProcess) -> None:
        self.ordinal = ordinal
        self.settings = settings
        self.uuid = uuid.uuid4().bytes
        self._accounts = accounts
        self._host = host
        self._history = History(settings.model.memory)
        self._report_fd = shared_files.create("report", _REPORT_BYTES)
        self._pong: asyncio.Event | None = None
        """Exists while a ping is outstanding, and is set when the ping is answered or the device dies."""
        self._injections: dict[int, control.Inject] = {}
        self._keys = count(1)
        self._control = control.ControlSocket(self._on_answer)
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.Handle
        """Fires the next ping or, after a death, the restart."""
        self._start()

    @property
    def report(self) -> Report:
        """The latest report: at most about a second old while the device answers."""
        return self._history.latest

    def adopt(self, account: Account, ordinal: int, connection: socket.socket, staging: int) -> int:
        """Like `connect`, but on a same-host client's socket. Returns the key, and takes over both descriptors."""
        return self._open(account, ordinal, Peer.CLIENT, [connection.detach(), staging])

    async def connect(self, account: Account, ordinal: int) -> tuple[int, Channel]:
        """Opens a context, and returns its key and a channel to it. The context knows the device as `ordinal`."""
        with self._descriptors("buffers", shared_messages.FILE_BYTES) as (ours, theirs, fd):
            channel = await Channel.on(ours, shared_messages.SharedBuffers(fd, is_device=False))
        return self._open(account, ordinal, Peer.RELAY, [theirs.detach(), fd]), channel

    async def connect_for_one_shots(self, account: Account, size: int) -> tuple[int, Channel, mmap.mmap]:
        """Like `connect`, and also returns the context's staging buffer, of `size` bytes."""
        with self._descriptors("staging", size) as (ours, theirs, fd):
            staging, channel = mmap.mmap(fd, size), await Channel.on(ours)
        return self._open(account, 0, Peer.ONE_SHOTS, [theirs.detach(), fd]), channel, staging

    def evict(self, key: int) -> None:
        """Ends a context, even one whose connection the device has stopped reading."""
        self._control.put(control.Evict(key))

    def inject(self, injection: Injection, account: Account | None) -> None:
        """Applies to `account`, or with None to every tenant. The injection outlasts restarts; its counts do not."""
        message = control.Inject(injection.SerializeToString(), account.rows.serial if account else 0)
        self._injections[injection.id] = message
        self._control.put(message)

    def clear_injection(self, id: int) -> None:
        if self._injections.pop(id, None):
            self._control.put(control.Inject(Injection(id=id).SerializeToString()))

    async def refresh(self) -> Report:
        """A report from after this call, or the latest if the device is down or slow to answer."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_REFRESH_SECONDS):
                if self.report.up and self._pong:  # Its report may have been written before this call.
                    await self._pong.wait()
                if self.report.up and self._control.is_connected:
                    await self._ping().wait()
        return self.report

    async def stop(self) -> None:
        self._disconnect()
        try:
            await asyncio.wait_for(asyncio.to_thread(self._process.wait), _EXIT_SECONDS)
        except TimeoutError:
            self._process.kill()
            self._process.wait()
        os.close(self._report_fd)

    @contextmanager
    def _descriptors(self, name: str, size: int) -> Iterator[tuple[socket.socket, socket.socket, int]]:
        """Both ends of a context's socket, and its shared file. They are closed only if the block fails."""
        with ExitStack() as undo:
            try:
                ours, theirs = map(undo.enter_context, socket.socketpair())
                fd = shared_files.create(name, size)
                undo.callback(os.close, fd)
                yield ours, theirs, fd
            except OSError as error:
                reason = f"the server cannot reach device {self.ordinal}: {error.strerror}"
                raise Unavailable(reason) from None
            undo.pop_all()

    def _open(self, account: Account, ordinal: int, peer: Peer, fds: list[int]) -> int:
        # A dying process closes its contexts' sockets, then frees its memory, and only then hangs up on the pool.
        # A client that connects again in between must get the next process.
        if processes.is_exiting(self._process):
            self._control.hold()
        key, rows = next(self._keys), account.rows
        self._control.put(control.Open(key, peer, ordinal, rows.slot, rows.serial), fds)
        return key

    def _start(self) -> None:
        ledger = self._accounts.ledger
        start = control.Start(self.ordinal, ledger.devices, self.settings)
        with self._control.connect(list(self._injections.values())) as theirs:
            self._process = self._host.assign(start, [theirs.fileno(), self._report_fd, ledger.fd])
        self._ticks_left = _START_SECONDS
        self._watch()

    def _watch(self) -> None:
        self._timer = self._loop.call_later(1, self._watch)
        self._ticks_left -= 1
        if not self._pong:
            self._ping()
        elif not self._ticks_left:
            extra = event("device_silent", device=self.ordinal)
            log.error("device %d stopped answering", self.ordinal, extra=extra)
            self._process.kill()

    def _ping(self) -> asyncio.Event:
        """Only one ping is ever outstanding, so the device does not write its report while this process reads it."""
        if not self._pong:
            self._pong = asyncio.Event()
            self._control.put(control.Ping())
        return self._pong

    def _on_answer(self, report_size: int | None) -> None:
        if report_size is None:
            self._died()
            return
        self._history.add(pickle.loads(os.pread(self._report_fd, report_size, 0)))
        self._ticks_left = _SILENT_SECONDS
        self._end_ping()

    def _end_ping(self) -> None:
        if self._pong:
            self._pong.set()
            self._pong = None

    def _died(self) -> None:
        self._disconnect()
        self._process.kill()
        fate, extra = processes.describe_exit(self._process.wait()), event("device_lost", device=self.ordinal)
        log.error("device %d %s; restarting it", self.ordinal, fate, extra=extra)
        self._accounts.clear_device(self.ordinal)
        self._history.note_death()
        self._timer = self._loop.call_later(_RESTART_SECONDS, self._start)

    def _disconnect(self) -> None:
        self._timer.cancel()
        self._control.disconnect()
        self._end_ping()


@dataclass(frozen=True)
class Pool:
    devices: list[Device]
    accounts: Accounts

    async def refresh(self) -> None:
        """Waits for new reports. A device answers in order, so by then it has handled all earlier control messages."""
        await asyncio.gather(*(device.refresh() for device in self.devices))


@asynccontextmanager
async def running_devices(
    first: DeviceProcess, settings: Sequence[Settings], *, warm: bool
) -> AsyncIterator[Pool]:
    """Runs the devices. With `warm`, compiles kernels in the background. Timing-only devices share one process."""
    timing_only = all(one.timing == TIMING_ONLY for one in settings)
    accounts, devices = Accounts(len(settings)), []
    with ExitStack() as cleanup:
        cleanup.callback(os.close, accounts.ledger.fd)
        for ordinal, one in enumerate(settings):
            host = first if timing_only or not ordinal else DeviceProcess(first.environment, ordinal)
            cleanup.callback(host.kill)
            devices.append(Device(ordinal, one, accounts, host))
        try:
            with warm_up.in_background(first.environment) if warm and not timing_only else nullcontext():
                yield Pool(devices, accounts)
        finally:
            await asyncio.gather(*(device.stop() for device in devices))
