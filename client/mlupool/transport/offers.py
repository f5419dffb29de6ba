"""The direct socket that each server offered last. A forked child has no other way to reach a server."""

import sys

from mlupool.variables import switch
from mlupool_proto.v1.pool_pb2 import DirectSocket

_by_address: dict[str, DirectSocket | None] = {}


def note(address: str, offer: DirectSocket | None) -> None:
    _by_address[address] = offer


def known(address: str) -> DirectSocket | None:
    return _by_address.get(address)


def are_wanted() -> bool:
    return switch("MLUPOOL_DIRECT") is not False and sys.platform != "win32"  # Windows has no `poll`.
