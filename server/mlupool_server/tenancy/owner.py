"""Checks that an RPC comes from the OS user that runs the server. With no tenants, only that user is an admin."""

import asyncio
import os
import re
import secrets
import struct
from contextlib import suppress
from pathlib import Path

from grpc import StatusCode

from mlupool_proto.encoding import frames
from mlupool_proto.protocol import owner_keys
from mlupool_server.network.sockets import Endpoint, Peers, endpoint, own_sockets, peer_endpoint
from mlupool_server.rpcs import Refusal, Rpc, header

# /proc/net/tcp can skip a row if it changes during the read.
_TABLE_READS = 3


class Owner:
    def __init__(self, socket_path: str | None) -> None:
        """`socket_path` is that of the server's Unix socket, if it listens on one."""
        self.key = secrets.token_hex(32)
        self._socket_path = socket_path
        self._asking = asyncio.Lock()

    async def check(self, rpc: Rpc) -> None:
        """Raises Refusal unless the RPC has the owner's key, or comes on a connection that the owner made."""
        if secrets.compare_digest(header(rpc, owner_keys.HEADER).encode(), self.key.encode()):
            return
        with suppress(Exception):  # Out of descriptors, or the RPC has ended.
            async with self._asking:
                is_owners = await asyncio.to_thread(self._is_owners, peer_endpoint(rpc.peer()))
            if is_owners:
                # This fails if the caller has hung up, in which case its socket was not among those checked.
                await rpc.send_initial_metadata(())
                return
        reason = (
            f"a server with no tenants lets only its own user (uid {os.geteuid()}) evict, drain and inject; "
            "to let others, give it tenants with `admin = true`"
        )
        if self._socket_path:
            reason += (
                f". While another user is connected, its own must send the metadata `{owner_keys.HEADER}` "
                f"with the text of {self._socket_path}{owner_keys.SUFFIX}"
            )
        raise Refusal(StatusCode.PERMISSION_DENIED, reason)

    def _is_owners(self, peer: Endpoint | None) -> bool:
        """Whether the server's user made every connection that the RPC may be on.

        A Unix socket has no `peer`, as gRPC does not tell which connection an RPC came by. So all of them count.
        """
        if peer:
            users = [_user_of(peer, endpoint(one.getsockname())) for one in Peers().sockets(peer)]
            return set(users) == {os.geteuid()}
        unix = own_sockets(tcp=False, listening=False)
        return {frames.is_same_user(one) for one in unix if one.getsockname() == self._socket_path} == {True}


def _user_of(client: Endpoint, server: Endpoint) -> int | None:
    """The uid that owns the client's end of a same-host connection. Skips closed ones, which show as root's."""
    # A row has the two addresses, the state (01 is established), three other columns and the uid.
    established = rf" {_hex(client)} {_hex(server)} 01 \S+ \S+ \S+ +(\d+) "
    for table in ["tcp", "tcp6"] * _TABLE_READS:
        with suppress(FileNotFoundError):  # The host has no IPv6.
            if row := re.search(established, Path("/proc/net", table).read_text()):
                return int(row[1])
    return None


def _hex(end: Endpoint) -> str:
    """A pattern for an address in /proc/net/tcp and tcp6. An IPv6 socket may have an IPv4 address."""
    host, port = end

    def words(packed: bytes) -> str:
        return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", packed))

    mapped = f"(?:{words(bytes(10) + bytes([255, 255]))})?" if host.version == 4 else ""
    return f"{mapped}{words(host.packed)}:{port:04X}"
