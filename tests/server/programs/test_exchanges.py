"""What a context remembers of one program does not change the next one's verdict."""

import asyncio
from collections import deque
from types import SimpleNamespace

import pytest

from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Error
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.mluop_service_pb2 import AbsRequest
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse
from mlupool_server.flow_control.pacing import Pacer
from mlupool_server.programs.device_contexts import DeviceContext
from mlupool_server.programs.exchanges import Exchange
from mlupool_server.programs.reading import Reader
from mlupool_server.programs.schedules import Findings, Schedule


class DeviceWithoutRoomAtFirst:
    """Stands for the channel to a device that refuses its first `prepare`."""

    def __init__(self):
        self.prepared, self.is_full, self.responses = set(), True, deque()

    def send(self, *parts):
        response = AttachResponse()
        for command in AttachRequest.FromString(b"".join(parts)).commands:
            if command.HasField("call"):
                result = response.results.add(ticket=command.ticket, data=[bytes(4)])
                if command.call.id not in self.prepared:
                    result.error.CopyFrom(Error("no room").to_message())
            elif command.HasField("prepare"):
                self.prepared |= set() if self.is_full else {command.prepare.id}
                self.is_full = False
        self.responses.append(response.SerializeToString())
        asyncio.get_running_loop().call_soon(self.on_change)

    def take(self):
        return self.responses.popleft() if self.responses else None


def test_a_launch_that_could_not_be_prepared_is_prepared_again():
    request = memoryview(AbsRequest(x={"values": [1]}).SerializeToString())

    async def test():
        channel, found = DeviceWithoutRoomAtFirst(), Findings()
        context = DeviceContext(None, 0, channel, SimpleNamespace(memory=None), plans=4)
        program = Reader(catalog.find("abs")).read(request, found)
        stage = await Schedule(program, MLU590, {}, int).next_stage(found, Pacer())

        async def run():
            exchange = Exchange(queue := await context.take_queue(), found, is_timed=False, is_blind=False)
            exchange.send(stage.calls[0], request)
            context.flush()
            await queue.answered()
            exchange.collect(stage)

        with pytest.raises(Error, match="no room"):
            await run()
        await run()
        await run()
        assert len(channel.prepared) == 1

    asyncio.run(test())
