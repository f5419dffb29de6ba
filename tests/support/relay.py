"""TCP relays on loopback, which stand for a network that can fail."""

import socket
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread
from typing import NamedTuple

OTHER_HOST = "127.0.0.2"


class Chunk(NamedTuple):
    """What one read of a relayed connection gave."""

    connection: int
    """How many connections the relay had had before this one."""
    to_server: bool
    number: int
    """How many came before it in this direction."""
    opening: bytes
    """The first chunk that the client sent on this connection."""


class Hold:
    def __init__(self, catches):
        self.catches = catches
        self.reached = Event()
        self.released = Event()


class Relay:
    """Relays one port."""

    def __init__(self, target, at=("127.0.0.1", 0)):
        self.target = target
        self.connections = 0
        self.bytes_to_server = 0
        self._listener = socket.create_server(at)
        self.address = f"{at[0]}:{self._listener.getsockname()[1]}"
        self._pairs = []
        self._half_open = []
        self._holds = []
        self._is_down = False
        Thread(target=self._accept, daemon=True).start()

    @property
    def open_connections(self):
        return len(self._pairs)

    def cut(self, *, tell_server=True):
        """Breaks the connections that there are, and loses what is on its way."""
        for client, server in list(self._pairs):
            with suppress(ValueError):
                self._pairs.remove((client, server))
            if not tell_server:
                self._half_open.append(server)
            for end in (client, server) if tell_server else (client,):
                with suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def closed(self):
        """Hangs up on new connections, and leaves the others alone."""
        self._is_down = True
        try:
            yield
        finally:
            self._is_down = False

    @contextmanager
    def down(self):
        with self.closed():
            self.cut()
            yield

    @contextmanager
    def holding(self, catches):
        """Keeps back each Chunk that `catches` picks, and all behind it, until the Hold or the block ends."""
        self._holds.append(hold := Hold(catches))
        try:
            yield hold
        finally:
            self._holds.remove(hold)
            hold.released.set()

    def stalling(self):
        """Nothing passes on the connections that there are, and nothing tells either end."""
        count = self.connections
        return self.holding(lambda chunk: chunk.connection < count)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    if self._is_down:
                        raise ConnectionError
                    server = socket.create_connection(self.target.rsplit(":", 1))
                except OSError:
                    client.close()
                    continue
                connection, self.connections = self.connections, self.connections + 1
                self._pairs.append(pair := (client, server))
                opening = bytearray()
                for source, sink in (pair, pair[::-1]):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    Thread(
                        target=self._pump, args=(connection, pair, source, sink, opening), daemon=True
                    ).start()

    def _pump(self, connection, pair, source, sink, opening):
        to_server, number = source is pair[0], 0
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if to_server and not number:
                    opening += data
                for hold in list(self._holds):
                    if hold.catches(Chunk(connection, to_server, number, opening)):
                        hold.reached.set()
                        hold.released.wait()
                if pair not in self._pairs:
                    return
                self.bytes_to_server += len(data) * to_server
                sink.sendall(data)
                number += 1
        if pair in self._pairs:
            with suppress(ValueError):
                self._pairs.remove(pair)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.cut()
        for server in self._half_open:
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)


@contextmanager
def refusing(at):
    """A port with no listener."""
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        deaf.bind(at)
        yield


@contextmanager
def dropping(at):
    """A port that answers nothing, as behind a firewall. Linux drops connections while a listener's queue is full."""
    with socket.create_server(at, backlog=0), socket.create_connection(at):
        yield


class Network:
    """Relays both of a server's ports, under the same numbers on another loopback address.

    A client looks for the direct socket on the host that it dialled, so it would go round a relay of one port.
    """

    def __init__(self, server, at_direct_port=None):
        """`at_direct_port` is a context manager, such as `refusing`, to put there in place of a relay."""
        port, direct_at = int(server.address.rpartition(":")[2]), (OTHER_HOST, server.direct_port)
        with ExitStack() as stack:
            self.grpc = stack.enter_context(Relay(server.address, (OTHER_HOST, port)))
            self._relays = [self.grpc]
            if at_direct_port:
                self.direct = stack.enter_context(at_direct_port(direct_at))
            else:
                self.direct = stack.enter_context(Relay(f"127.0.0.1:{server.direct_port}", direct_at))
                self._relays.append(self.direct)
            self._stack = stack.pop_all()
        self.address = self.grpc.address

    def cut(self, *, tell_server=True):
        for relay in self._relays:
            relay.cut(tell_server=tell_server)

    @contextmanager
    def down(self):
        with ExitStack() as stack:
            for relay in self._relays:
                stack.enter_context(relay.closed())
            self.cut()
            yield

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()
