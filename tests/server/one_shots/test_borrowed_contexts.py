"""What a borrowed context remembers of one call does not change the next call's verdict."""

import asyncio

import pytest

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.pool_pb2 import AttachRequest, AttachResponse
from mlupool_server.one_shots.borrowed_contexts import Borrowed


class DeviceWithoutRoomAtFirst:
    """Stands for the channel to a device that refuses its first `prepare`."""

    def __init__(self):
        self.prepared, self.is_full, self.response = set(), True, None

    def send(self, *parts):
        self.response = AttachResponse()
        for command in AttachRequest.FromString(b"".join(parts)).commands:
            result = self.response.results.add(ticket=command.ticket)
            if command.HasField("call"):
                if command.call.id not in self.prepared:
                    result.error.CopyFrom(Error("not prepared").to_message())
            elif self.is_full:
                result.error.CopyFrom(Error("no room").to_message())
                self.is_full = False
            else:
                self.prepared.add(command.prepare.id)

    async def receive(self):
        return self.response.SerializeToString()


def test_a_launch_that_could_not_be_prepared_is_prepared_again():
    operator = next(one for one in catalog.every_operator().values() if one.__name__ == "Abs")
    plan = Plan(array_form(operator).deduce({"x": (dtypes.FLOAT, (1,))}, {}, MLU590))
    context = Borrowed(None, 0, DeviceWithoutRoomAtFirst(), None)
    with pytest.raises(Error, match="no room"):
        asyncio.run(context.run(plan, timed=False, shapes_only=False))
    for _ in range(2):
        asyncio.run(context.run(plan, timed=False, shapes_only=False))
