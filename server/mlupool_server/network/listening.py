"""Binds the server's sockets, and accepts connections on the ones that gRPC does not serve."""

import asyncio
import errno
import fcntl
import os
import socket
import stat
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from tempfile import TemporaryDirectory

from mlupool_proto.protocol import owner_keys
from mlupool_server.configuration.addresses import resolve
from mlupool_server.configuration.errors import BadConfig
from mlupool_server.network.liveness import use_tcp_keepalive

_RETRY_SECONDS = 0.1
_PORT_TRIES = 8
_TAKEN = "it is in use, or not open to this user"
_NOT_OF_THIS_HOST = (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)


def listen_at(bind: Callable[[str], int], address: str) -> str:
    """Binds `address` through gRPC's `bind`, and returns it with the port that was chosen.

    Each IP address is bound separately: given a name or a wildcard, gRPC succeeds even if another server has some.
    """
    try:
        if address.startswith("unix:"):
            bind(address)
            return address
        with bound(address, wildcard_is_dual=True) as reserved:
            for one in reserved:
                host, port = socket.getnameinfo(
                    one.getsockname(), socket.NI_NUMERICHOST | socket.NI_NUMERICSERV
                )
                bind(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
    except RuntimeError:
        raise BadConfig(f"cannot listen on {address}: {_TAKEN}") from None
    use_tcp_keepalive()
    return f"{address.rpartition(':')[0]}:{port}"


@contextmanager
def bound(address: str, *, wildcard_is_dual: bool = False) -> Iterator[list[socket.socket]]:
    """A socket for each address that the host has by that name, all on one port and not yet listening.

    `[::]` stands for every address of both families, and with `wildcard_is_dual` so does 0.0.0.0.
    """
    hosts, port = resolve(address)
    if wildcard_is_dual and hosts[0].is_unspecified:
        hosts = [IPv6Address(0) if socket.has_dualstack_ipv6() else IPv4Address(0)]
    # A port that is free on the first address may not be so on the others.
    for _ in range(1 if port else _PORT_TRIES):
        with ExitStack() as stack:
            sockets: list[socket.socket] = []
            for host in hosts:
                try:
                    sockets.append(_bind(stack, host, sockets[0].getsockname()[1] if sockets else port))
                except OSError as error:
                    if error.errno not in _NOT_OF_THIS_HOST:
                        break
            else:
                if not sockets:
                    raise BadConfig(f"cannot listen on {address}: it is no address of this host")
                yield sockets
                return
    raise BadConfig(f"cannot listen on {address}: {_TAKEN}")


def _bind(stack: ExitStack, host: IPv4Address | IPv6Address, port: int) -> socket.socket:
    family, *_, address = socket.getaddrinfo(str(host), port)[0]
    one = stack.enter_context(socket.socket(family))
    one.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)  # So only a listener makes `bind` fail.
    if family == socket.AF_INET6:
        one.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
    one.bind(address)
    return one


@contextmanager
def holding_socket_path(path: str, key: str) -> Iterator[None]:
    """Keeps other servers off a Unix socket's path, as gRPC would unlink a live socket and take its place.

    The lock is a file beside the socket, which only this user can read and which holds the owner's key.
    """
    lock, taken = Path(path + owner_keys.SUFFIX), "another server is listening there"
    with ExitStack() as stack:
        try:
            fd = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            stack.callback(os.close, fd)
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not (found := os.fstat(fd)).st_nlink:  # A server that was ending has removed it.
                raise BlockingIOError
            if found.st_uid != os.geteuid() or not stat.S_ISREG(found.st_mode):
                raise PermissionError(errno.EPERM, "it is not a file of this user's")
            stack.callback(lock.unlink, missing_ok=True)
            os.fchmod(fd, 0o600)
            os.write(fd, key.encode())
        except BlockingIOError:
            raise BadConfig(f"cannot listen on unix:{path}: {taken}") from None
        except OSError as error:
            raise BadConfig(f"cannot listen on unix:{path}: {lock}: {error.strerror}") from None
        # Some other program's socket has no lock.
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            if (outcome := probe.connect_ex(path)) not in (errno.ENOENT, errno.ECONNREFUSED):
                raise BadConfig(f"cannot listen on unix:{path}: {_TAKEN if outcome else taken}")
        yield


def listen_privately(bind: Callable[[str], object]) -> str:
    """Binds a Unix socket and unlinks it, so that no file is left however the process ends. Returns its address.

    The address is a path through /proc/PID/fd, which only the same user can follow.
    """
    with TemporaryDirectory(prefix="mlupool-") as folder:
        # The folder's own path may be too long for a socket's.
        path = f"/proc/self/fd/{os.open(folder, os.O_PATH)}/socket"
        bind(f"unix:{path}")
        return f"unix:/proc/{os.getpid()}/fd/{os.open(path, os.O_PATH)}"


@asynccontextmanager
async def accepting(
    listener: socket.socket, serve: Callable[[socket.socket], Coroutine[None, None, None]]
) -> AsyncIterator[None]:
    """Listens, and runs `serve` as a task for each connection. On exit it cancels them, and waits until they stop."""
    loop, tasks = asyncio.get_running_loop(), set[asyncio.Task[None]]()

    def start(work: Coroutine[None, None, None]) -> None:
        tasks.add(task := loop.create_task(work))
        task.add_done_callback(tasks.remove)

    async def accept() -> None:
        while True:
            try:
                start(serve((await loop.sock_accept(listener))[0]))
            except OSError:  # Out of descriptors, for now.
                await asyncio.sleep(_RETRY_SECONDS)

    listener.listen(socket.SOMAXCONN)
    listener.setblocking(False)
    start(accept())
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
