"""What a pool says of itself before a run."""

from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from mlupool.transport.channels import Target
from mlupool.transport.connection import Connection
from mlupool_proto.v1.model_pb2 import TIMING_ONLY
from mlupool_proto.v1.pool_pb2 import Device


class Survey(NamedTuple):
    models: list[str]
    """One for each device."""
    timing_only: bool


def survey(targets: Iterable[Target]) -> Survey:
    """Of the devices that are open to any of one pool's tenants."""
    devices: dict[bytes, Device] = {}
    for target in targets:
        with closing(Connection(target)) as connection:
            devices |= {device.uuid: device for device in connection.devices}
    found = devices.values()
    return Survey([one.model for one in found], any(one.timing == TIMING_ONLY for one in found))
