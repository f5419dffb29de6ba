"""One context's connection to each device that it uses."""

import asyncio
import socket
from dataclasses import dataclass

from mlupool_devices.ipc.channel import Channel
from mlupool_devices.ipc.reports import ContextReport
from mlupool_devices.pool import Device
from mlupool_devices.sharing.accounts import Account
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
    replies: asyncio.Task[None] | None = None


class DeviceLinks:
    def __init__(self, grant: Grant, account: Account, outbox: Outbox) -> None:
        self.by_ordinal: dict[int, DeviceLink] = {}
        """By the context's own numbering of its devices."""
        self._grant = grant
        self._account = account
        self._outbox = outbox
        self._denied: dict[int, Error] = {}

    async def connect(self, ordinal: int) -> None:
        """Must precede `relay`, which reports any failure to the client. Safe to repeat after a cancellation."""
        if ordinal in self.by_ordinal or ordinal in self._denied:
            return
        try:
            device = self._grant.use(ordinal)
        except Unavailable as error:
            self._denied[ordinal] = error.again()
            return
        key, channel = await device.connect(self._account, ordinal)
        self.disconnect(ordinal)  # The client may have claimed the device in the meantime.
        replies = asyncio.create_task(self._pass_replies(ordinal, channel))
        self.by_ordinal[ordinal] = DeviceLink(device, key, channel, replies)

    def relay(self, ordinal: int, batch: bytes) -> asyncio.Event:
        """Passes a batch on, and gives an event that is set while the device is ready for another."""
        if (link := self.by_ordinal.get(ordinal)) is None:
            self._report(ordinal, self._denied[ordinal])
        elif link.channel is None:
            self._report(ordinal, Malformed(f"device {ordinal} was claimed on the local socket"))
        elif link.channel.closed:
            self._report(ordinal, _lost(ordinal))
        else:
            if batch:  # An empty one would tell the device to hang up.
                link.channel.send(batch)
            return link.channel.writable
        return self._outbox.can_reply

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
        for link in self.by_ordinal.values():
            if link.channel:
                link.channel.send(b"")
        if replies := [link.replies for link in self.by_ordinal.values() if link.replies]:
            await asyncio.wait(replies)

    def disconnect(self, ordinal: int) -> None:
        self._denied.pop(ordinal, None)
        if link := self.by_ordinal.pop(ordinal, None):
            link.device.evict(link.key)
            if link.channel and link.replies:
                link.channel.close()
                link.replies.cancel()

    def close(self) -> None:
        for ordinal in list(self.by_ordinal):
            self.disconnect(ordinal)

    async def _pass_replies(self, ordinal: int, channel: Channel) -> None:
        self._outbox.sources.add(channel)
        try:
            # An empty response says that the device has finished.
            while await self._outbox.has_room.wait() and (response := await channel.receive()):
                self._outbox.add(response)
                del response
        except EOFError:
            self._report(ordinal, _lost(ordinal))
        finally:
            self._outbox.sources.remove(channel)

    def _report(self, ordinal: int, error: Error) -> None:
        self._outbox.add(AttachResponse(device=ordinal, lost=error.to_message()).SerializeToString())


def _lost(ordinal: int) -> Error:
    return Unavailable(f"device {ordinal} was lost, with all that the context held on it")
