"""Opens a direct socket as far as the accepted upgrade: the connection, TLS, and the caller's identity."""

import select
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from grpc import StatusCode

from mlupool.transport import forks
from mlupool.transport.attachment import RpcEnded, cookies_in
from mlupool.transport.channels import Target
from mlupool_proto.host import interrupts
from mlupool_proto.host.framed_socket import FramedSocket
from mlupool_proto.protocol import owner_keys, upgrade
from mlupool_proto.types.errors import Malformed
from mlupool_proto.v1.pool_pb2 import DirectSocket, Refusal

T = TypeVar("T")


class Upgraded(NamedTuple):
    framed: FramedSocket
    cookies: str


def dial(target: Target, offer: DirectSocket, seconds: float) -> Upgraded:
    """Raises RpcEnded."""
    deadline = time.monotonic() + seconds
    if offer.key_digest and not target.tls:
        # Through a tunnel, the offered port on this side may be anybody's. It gets no token until it shows the key.
        with _connected(target, offer, deadline) as framed, framed.socket:
            _, headers = _ask(framed, target, "OPTIONS", (), deadline)
        if upgrade.key_digest(dict(headers).get(upgrade.KEY_HEADER, "")) != offer.key_digest:
            raise RpcEnded(StatusCode.UNAVAILABLE, "its direct socket's port now belongs to something else")
    with _connected(target, offer, deadline) as framed:
        status, headers = _ask(framed, target, "GET", (*upgrade.HEADERS, *target.metadata), deadline)
        if status[1:2] != ["101"]:
            raise _refusal(status, dict(headers))
    return Upgraded(framed, cookies_in(headers))


@contextmanager
def closed_on_error(connection: socket.socket) -> Iterator[None]:
    """Also turns the errors of the network, and of a peer that makes no sense, into RpcEnded."""
    try:
        yield
    except BaseException as error:
        connection.close()
        interrupts.reraise()
        if isinstance(error, OSError | Malformed):
            raise RpcEnded(StatusCode.UNAVAILABLE, f"its direct socket failed: {error}") from None
        raise


def wait_for(framed: FramedSocket, step: Callable[[], T | None], deadline: float) -> T:
    """Sends and receives until `step` gives something. Raises OSError."""
    while not (result := step()):
        poll = select.poll()
        poll.register(framed.socket, select.POLLIN if framed.flush() else select.POLLOUT)
        if not poll.poll(1000 * max(deadline - time.monotonic(), 0)) or time.monotonic() > deadline + 1:
            raise TimeoutError("no answer in time")
        framed.receive()
    return result


@contextmanager
def _connected(target: Target, offer: DirectSocket, deadline: float) -> Iterator[FramedSocket]:
    """The block's errors close the socket. Otherwise it stays open."""
    try:
        connection = _connect(target, offer, max(deadline - time.monotonic(), 0.1))
    except (OSError, ValueError) as error:
        interrupts.reraise()
        raise RpcEnded(StatusCode.UNAVAILABLE, f"its direct socket is out of reach: {error}") from None
    with closed_on_error(connection):
        framed = FramedSocket(
            connection, target.tls.context() if target.tls else None, target.host_and_port[0]
        )
        forks.track_socket(connection)
        wait_for(framed, framed.handshake, deadline)
        yield framed


def _connect(target: Target, offer: DirectSocket, seconds: float) -> socket.socket:
    if (path := owner_keys.socket_path(target.address)) is None:
        host, port = target.host_and_port
        if offer.file or not host:
            raise ValueError("the address names no host")
        return socket.create_connection((host, offer.port or port), seconds)
    connection = socket.socket(socket.AF_UNIX)
    with closed_on_error(connection):
        connection.settimeout(seconds)
        connection.connect(str(Path(path).parent / Path(offer.file).name))
    return connection


def _ask(
    framed: FramedSocket, target: Target, method: str, headers: Iterable[tuple[str, str]], deadline: float
) -> tuple[list[str], list[tuple[str, str]]]:
    host = "localhost" if target.is_unix else target.address.rpartition("/")[2]
    framed.send_head(upgrade.encode_head(f"{method} {upgrade.PATH} HTTP/1.1", [("host", host), *headers]))
    return upgrade.parse_head(wait_for(framed, framed.pop_head, deadline))


def _refusal(status: list[str], headers: dict[str, str]) -> RpcEnded:
    if (code := headers.get(upgrade.STATUS_HEADER, "")).isdecimal() and len(code) <= 2:
        return RpcEnded.told(Refusal(code=int(code), reason=unquote(headers.get(upgrade.REASON_HEADER, ""))))
    return RpcEnded(StatusCode.UNAVAILABLE, f"its direct socket answered {' '.join(status[1:])!r:.80}")
