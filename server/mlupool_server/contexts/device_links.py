"""One context's connection to each device that it uses."""

import asyncio
import socket
from dataclasses import dataclass, field
from functools import partial

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.reports import ContextReport
from mlupool_devices.pool import Device
from mlupool_devices.sharing.accounts import Account
from mlupool_proto.encoding.frames import unwritten
from mlupool_proto.types.errors import Error, Malformed, Unavailable
from mlupool_proto.v1.pool_pb2 import AttachResponse
from mlupool_server.contexts.placement import Grant
from mlupool_server.flow_control.outbox import Outbox


@dataclass
class DeviceLink:
    """A context on one device, which knows it by `key`. `channel` is None if the client has the socket itself."""

    device: Device
    key: int
    channel: Channel | None = None
    finished: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the device has sent its last response."""


class DeviceLinks:
    def __init__(self, grant: Grant, account: Account, outbox: Outbox) -> None:
        self.by_ordinal: dict[int, DeviceLink] = {}
        """By the context's own numbering of its devices."""
        self._grant = grant
        self._account = account
        self._outbox = outbox
        self._latest: Channel | None = None
        self._failed: dict[int, Error] = {}
        self._connecting: dict[int, asyncio.Task[None]] = {}

    @property
    def is_local(self) -> bool:
        return any(link.channel is None for link in self.by_ordinal.values())

    def relay(self, ordinal: int, batch: bytes | memoryview) -> asyncio.Event:
        """Passes a batch on, or reports why it cannot. The next must wait until the event that this gives is set."""
        if (link := self.by_ordinal.get(ordinal)) is None:
            if ordinal not in self._failed:
                return self._connect_and_relay(ordinal, bytes(batch))
            self._report(ordinal, self._failed[ordinal])
        elif link.channel is None:
            self._report(ordinal, Malformed(f"device {ordinal} was claimed on the local socket"))
        elif link.channel.closed:
            self._report(ordinal, _lost(ordinal))
        else:
            if batch:  # An empty one would tell the device to hang up.
                link.channel.send(batch)
                self._latest = link.channel
            return link.channel.writable
        return self._outbox.can_reply

    def buffer_for(self, size: int) -> memoryview:
        """Memory in which to receive a bulk batch. If it is for the same device as the last, no copy is needed."""
        return (self._latest and self._latest.lend(size)) or unwritten(size)

    def hand_over(self, ordinal: int, connection: socket.socket, staging: int) -> None:
        """Connects the client straight to a device of its grant, in place of any earlier link there."""
        device = self._grant.use(ordinal)
        self.disconnect(ordinal)
        self.by_ordinal[ordinal] = DeviceLink(
            device, device.adopt(self._account, ordinal, connection, staging)
        )

    def reports(self) -> list[tuple[Device, ContextReport]]:
        """The latest report on this context from each device that has sent one."""
        return [
            (link.device, report)
            for link in self.by_ordinal.values()
            if (report := link.device.report.contexts.get(link.key))
        ]

    async def finish(self) -> None:
        """Returns when the relayed work has ended, and its results are in the outbox."""
        relayed = [(link.channel, link.finished) for link in self.by_ordinal.values() if link.channel]
        for channel, _ in relayed:
            channel.send(b"")
        for _, finished in relayed:
            await finished.wait()

    def disconnect(self, ordinal: int) -> None:
        self._failed.pop(ordinal, None)
        if connecting := self._connecting.pop(ordinal, None):
            connecting.cancel()
        if link := self.by_ordinal.pop(ordinal, None):
            link.device.evict(link.key)
            if link.channel:
                self._finish(link)
                link.channel.close()

    def close(self) -> None:
        for ordinal in [*self._connecting, *self.by_ordinal]:
            self.disconnect(ordinal)

    def _connect_and_relay(self, ordinal: int, batch: bytes) -> asyncio.Event:
        """The task belongs to the context, so the batch arrives even if its stream breaks meanwhile."""

        async def connect() -> None:
            try:
                device = self._grant.use(ordinal)
                key, channel = await device.connect(self._account, ordinal)
            except Unavailable as error:
                self._failed[ordinal] = error.again()
            else:
                self.by_ordinal[ordinal] = link = DeviceLink(device, key, channel)
                channel.on_change = partial(self._pass_replies, ordinal, link, channel)
                self._outbox.sources[channel] = channel.on_change
            self.relay(ordinal, batch)
            await self._outbox.can_reply.wait()  # A flood of resets with commands gets a response to each.

        ready = asyncio.Event()
        self._connecting[ordinal] = task = asyncio.create_task(connect())
        task.add_done_callback(lambda _: ready.set())
        return ready

    def _pass_replies(self, ordinal: int, link: DeviceLink, channel: Channel) -> None:
        outbox = self._outbox
        try:
            while outbox.has_room and channel in outbox.sources and (response := channel.take()) is not None:
                if response:
                    outbox.add(response)
                else:  # The device has finished.
                    self._finish(link)
        except EOFError:
            self._finish(link)
            self._report(ordinal, _lost(ordinal))

    def _finish(self, link: DeviceLink) -> None:
        if link.channel:
            self._outbox.sources.pop(link.channel, None)
        link.finished.set()

    def _report(self, ordinal: int, error: Error) -> None:
        self._outbox.add(AttachResponse(device=ordinal, lost=error.to_message()).SerializeToString())


def _lost(ordinal: int) -> Error:
    return Unavailable(f"device {ordinal} was lost, with all that the context held on it")
