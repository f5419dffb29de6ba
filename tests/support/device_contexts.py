"""Contexts opened straight on a device, as the front opens them."""

import asyncio
from itertools import count

from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


class DeviceContext:
    """Commands are dictionaries of their fields."""

    def __init__(self, device, key, channel):
        self.device, self.key, self.channel = device, key, channel
        self._results = {}
        self._tickets = count(1 << 32)

    @classmethod
    async def on(cls, device, account, ordinal=0):
        return cls(device, *await device.connect(account, ordinal))

    def send(self, *commands):
        self.channel.send(AttachRequest(commands=commands).SerializeToString())

    async def result(self, ticket):
        while ticket not in self._results:
            response = AttachResponse.FromString(await self.channel.receive())
            self._results.update({result.ticket: result for result in response.results})
        return self._results.pop(ticket)

    async def ask(self, **command):
        self.send({**command, "ticket": (ticket := next(self._tickets))})
        return await self.result(ticket)

    async def do(self, **command):
        result = await self.ask(**command)
        assert not result.HasField("error"), result
        return result

    def close(self):
        self.channel.close()
        self.device.evict(self.key)
