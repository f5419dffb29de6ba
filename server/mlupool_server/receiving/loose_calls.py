"""Keeps loose calls to a part of the server's calls: those of strangers, and those whose handlers have returned.

A client can keep such a call for ever, by not reading its answer.
"""

from collections import Counter
from typing import Any

from mlupool_proto.types.limits import MAX_CONTEXTS
from mlupool_server.receiving.metering import connection_to

_MOST = 3 * MAX_CONTEXTS

_PEERS: dict[Any, str] = {}


def count_loose(rpc: Any) -> None:
    """Counts a call until gRPC has done with it. If there are too many, the connection with the most is closed."""
    if rpc not in _PEERS:
        _PEERS[rpc] = rpc.peer()
        rpc.add_done_callback(_PEERS.pop)
    if len(_PEERS) > _MOST:
        ((peer, _),) = Counter(_PEERS.values()).most_common(1)
        connection_to(peer).hang_up()
