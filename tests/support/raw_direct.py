"""A client of the direct socket made of plain sockets, as one in another language would be."""

import socket
import struct
from contextlib import suppress
from threading import Thread
from urllib.parse import unquote

import grpc
from grpc import StatusCode

from mlupool_proto.v1.pool_pb2 import AttachResponse

PATH = "/mlupool.v1.PoolService/Attach"
PING = bytes(4)
_CODES = {code.value[0]: code for code in StatusCode}


def framed(message):
    return struct.pack("<I", len(message)) + message


def upgrade_request(metadata=()):
    lines = [f"GET {PATH} HTTP/1.1", "Connection: upgrade", "Upgrade: mlupool", *map(": ".join, metadata)]
    return "\r\n".join([*lines, "", ""]).encode()


def dial(server, tls=None):
    """A connection to a server's direct socket, on which nothing has been said."""
    if server.address.startswith("unix:"):
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(server.address.removeprefix("unix:") + ".direct")
    else:
        connection = socket.create_connection(("127.0.0.1", server.direct_port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.settimeout(30)
    return tls.wrap_socket(connection, server_hostname="127.0.0.1") if tls else connection


def receive(connection, size):
    """That many bytes, or fewer at the end of the connection."""
    data = bytearray()
    with suppress(ConnectionError):
        while len(data) < size and (more := connection.recv(min(size - len(data), 1 << 20))):
            data += more
    return bytes(data)


def read_answer(connection):
    """The status and the headers of an HTTP answer. The status is None if the server hung up instead."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (byte := receive(connection, 1)):
            return None, {}
        head += byte
    start, *lines = head.decode().strip().split("\r\n")
    assert start.startswith("HTTP/1.1 "), head
    return int(start.split()[1]), dict(line.split(": ", 1) for line in lines)


def read_message(connection):
    """The next frame that is no heartbeat, or None at the end of the connection."""
    while len(header := receive(connection, 4)) == 4:
        if size := int.from_bytes(header, "little"):
            return message if len(message := receive(connection, size)) == size else None
    return None


class Ended(grpc.RpcError):
    def __init__(self, code, reason):
        super().__init__(code, reason)
        self.code, self.details = lambda: code, lambda: reason


class Call:
    """An Attach call that looks like gRPC's, but for one thing: the end of the requests breaks the connection.

    The server deals with all of them first, and then waits for no results.
    """

    def __init__(self, connection, requests, metadata, parse):
        self._connection, self._parse = connection, parse
        self._is_upgraded = False
        self._ending = None
        connection.sendall(upgrade_request(metadata))
        Thread(target=self._send, args=(requests,), daemon=True).start()

    def _send(self, requests):
        with suppress(OSError):
            for request in requests:
                self._connection.sendall(framed(request))
            self._connection.shutdown(socket.SHUT_WR)

    def __iter__(self):
        return self

    def __next__(self):
        if not (self._is_upgraded or self._ending):
            status, headers = read_answer(self._connection)
            self._is_upgraded = status == 101
            if not self._is_upgraded:
                self._end(_CODES[int(headers["mlupool-status"])], unquote(headers["mlupool-reason"]))
        if not self._ending:
            if (message := read_message(self._connection)) is None:
                self._end(StatusCode.OK, "")
            elif (response := AttachResponse.FromString(message)).HasField("refusal"):
                self._end(_CODES[response.refusal.code], response.refusal.reason)
            else:
                return self._parse(message) if self._parse else message
        raise StopIteration if self.code() == StatusCode.OK else Ended(*self._ending)

    def _end(self, code, reason):
        self._ending = self._ending or (code, reason)
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def code(self):
        return self._ending[0]

    def details(self):
        return self._ending[1]

    def cancel(self):
        self._end(StatusCode.CANCELLED, "")
        # A reset, as the server would see a plain close only after all that is still on its way.
        with self._connection, suppress(OSError):
            self._connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def __del__(self):
        self._connection.close()


class Channel:
    """Stands for a gRPC channel that is used for Attach alone. Each call has a connection of its own."""

    def __init__(self, server):
        self._server = server

    def stream_stream(self, path, response_deserializer=None):
        assert path == PATH
        return lambda requests, timeout=None, metadata=(): Call(
            dial(self._server), requests, metadata, response_deserializer
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass
