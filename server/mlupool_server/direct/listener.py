"""Listens for direct sockets beside the gRPC address, and takes each connection as far as its upgrade request."""

import asyncio
import errno
import os
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

from grpc import StatusCode

from mlupool_devices.ipc.polling import LoopPoller
from mlupool_proto.encoding import frames
from mlupool_proto.host.framed_socket import FramedSocket
from mlupool_proto.protocol import owner_keys, upgrade
from mlupool_proto.types.errors import Malformed
from mlupool_proto.types.limits import KIB
from mlupool_proto.v1.pool_pb2 import DirectSocket
from mlupool_server.configuration.certificates import Certificates, names_in
from mlupool_server.configuration.config import Config
from mlupool_server.configuration.errors import BadConfig
from mlupool_server.direct.rpc import DirectRpc, http_answer
from mlupool_server.network.listening import accepting, bound, listen_privately
from mlupool_server.network.liveness import use_tcp_keepalive
from mlupool_server.network.strangers import Strangers
from mlupool_server.rpcs import Refusal, Rpc

T = TypeVar("T")

_MOST_STRANGERS = 256
_SUFFIX = ".direct"


class DirectListener:
    def __init__(self, tls: Certificates | None, attach: Callable[[Rpc], Awaitable[None]]) -> None:
        self._tls = tls
        self._attach = attach
        self._key = secrets.token_hex(16)
        self._poller = LoopPoller()
        self._strangers = Strangers(_MOST_STRANGERS)
        self._strangers_thread = ThreadPoolExecutor(1, "strangers")
        """Does TLS for callers that are not yet known. Anyone can ask for that, and a step takes milliseconds."""
        self._socket_files: tuple[Path, ...] = ()

    @asynccontextmanager
    async def beside(self, address: str | None, config: Config) -> AsyncIterator[DirectSocket | None]:
        """Listens on the hosts or in the folder of gRPC's address, or privately for None. Gives what welcomes offer."""
        offer = DirectSocket(key_digest=upgrade.key_digest(self._key))
        async with AsyncExitStack() as stack:
            listeners: list[socket.socket] = []
            if not config.direct or (address and config.behind_tls_proxy and not config.direct_port):
                pass  # A proxy cannot know a port that was picked at random.
            elif address is None:
                listeners = [private := stack.enter_context(socket.socket(socket.AF_UNIX))]
                offer.file = Path(listen_privately(lambda one: private.bind(one.removeprefix("unix:")))).name
            elif path := owner_keys.socket_path(address):
                self._socket_files = Path(path), Path(path + _SUFFIX)
                # If its name is taken, too long or not UTF-8, gRPC must do.
                with suppress(OSError, ValueError):
                    offer.file = self._socket_files[1].name
                    listeners = [stack.enter_context(_bound_to_file(self._socket_files[1]))]
            else:
                host = address.rpartition(":")[0]
                try:
                    listeners = stack.enter_context(
                        bound(f"{host}:{config.direct_port}", wildcard_is_dual=True)
                    )
                except BadConfig as error:
                    raise BadConfig(f"direct_port: {error}") from None
                offer.port = listeners[0].getsockname()[1]
            for listener in listeners:
                await stack.enter_async_context(accepting(listener, self._serve))
            if offer.port:
                use_tcp_keepalive()
            yield offer if listeners else None

    async def _serve(self, accepted: socket.socket) -> None:
        with accepted, suppress(OSError, Malformed):
            files, tls = self._socket_files, self._tls.current.for_http if self._tls else None
            if files and not frames.is_same_user(accepted) and not _have_same_access(*files):
                return
            await self._serve_request(FramedSocket(accepted, tls))
            # Closing with bytes unread would reset the connection, and the client could lose our last answer.
            accepted.shutdown(socket.SHUT_WR)
            async with self._strangers.admit():
                while await asyncio.get_running_loop().sock_recv(accepted, 64 * KIB):
                    pass

    async def _serve_request(self, framed: FramedSocket) -> None:
        async with self._strangers.admit():
            head = await self._read_head(framed)
        (method, *target), headers = upgrade.parse_head(head)
        certificate = framed.tls and framed.tls.peer_certificate()
        if method == "OPTIONS":
            key = (upgrade.KEY_HEADER, self._key)
            framed.send_head(http_answer(HTTPStatus.NO_CONTENT, [key, ("connection", "close")]))
            return

        async def attach(rpc: Rpc) -> None:
            if [method, *target[:1]] != ["GET", upgrade.PATH] or ("upgrade", upgrade.PROTOCOL) not in headers:
                reason = f"this port takes only GET {upgrade.PATH}, with `Upgrade: {upgrade.PROTOCOL}`"
                raise Refusal(StatusCode.UNIMPLEMENTED, reason)
            if self._tls and self._tls.is_mutual and not certificate:
                raise Refusal(
                    StatusCode.UNAUTHENTICATED, "TLS is mutual here, and the client has no certificate"
                )
            await self._attach(rpc)

        await DirectRpc(framed, headers, names_in(certificate or {}), self._poller).serve(attach)

    async def _read_head(self, framed: FramedSocket) -> bytes:
        async def run(step: Callable[[], T]) -> T:
            if not framed.tls:
                return step()
            return await asyncio.get_running_loop().run_in_executor(self._strangers_thread, step)

        is_ready = not framed.tls
        while not is_ready:
            await _receive(framed)
            is_ready = await run(framed.handshake)
            framed.flush()
        while (head := await run(framed.pop_head)) is None:
            await _receive(framed)
        return head


async def _receive(framed: FramedSocket) -> None:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(fd := framed.socket.fileno(), readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(fd)
    framed.receive()


@contextmanager
def _bound_to_file(path: Path) -> Iterator[socket.socket]:
    """Replaces the socket of a server that has died, and nothing else. Raises OSError."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if path.is_socket() and probe.connect_ex(os.fspath(path)) == errno.ECONNREFUSED:
            path.unlink()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.fspath(path))
        try:
            yield listener
        finally:
            path.unlink(missing_ok=True)


def _have_same_access(*files: Path) -> bool:
    """False once someone has changed who may use gRPC's socket, and has left the direct one as it was."""
    return len({(one.st_mode, one.st_uid, one.st_gid) for one in map(Path.stat, files)}) == 1
