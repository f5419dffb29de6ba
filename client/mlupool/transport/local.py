"""The same-host carrier: a Unix socket straight to the device, and a staging buffer for bulk bytes."""

import mmap
import os
import select
import socket
import sys
from collections.abc import Callable
from itertools import repeat
from typing import cast

from mlupool.transport import forks
from mlupool.transport.carrier import Carrier, Inbox, ignore
from mlupool_proto.encoding import frames
from mlupool_proto.host import descriptors, interrupts
from mlupool_proto.host.interrupts import suppress
from mlupool_proto.host.polling import Poller
from mlupool_proto.types.errors import Unavailable
from mlupool_proto.types.limits import KIB, LOCAL_SOCKET_PREFIX
from mlupool_proto.v1.pool_pb2 import AttachResponse, Claim, Welcome

_CLAIM_SECONDS = 5
_REASON_BYTES = 4096
_READ_BYTES = 256 * KIB
_HEADER_BYTES = len(frames.header(0))

_parse = cast(Callable[[bytearray], AttachResponse], AttachResponse.FromString)


class Lifeline:
    """An idle Unix socket to the server, which closes if either process dies, so neither waits out a lease."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(False)
        self._socket = connected

    def loss_reason(self) -> str | None:
        """Why the context is gone, if the server has ended it or has died."""
        try:
            reason = self._socket.recv(_REASON_BYTES, socket.MSG_PEEK).decode(errors="replace")
        except OSError as error:
            interrupts.reraise()
            if not isinstance(error, ConnectionError):
                return None
            reason = ""
        return f"the context is gone: {reason}" if reason else "the server is gone, and the context with it"

    def close(self) -> None:
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)


class LocalCarrier(Carrier):
    def __init__(self, connected: socket.socket, staging: mmap.mmap, device: int, lifeline: Lifeline) -> None:
        super().__init__(Inbox(self._read_one, self._unblock, lambda: connected), staging)
        self._lifeline = lifeline
        self._unsent = bytearray()
        self.wrap = frames.frame
        self.put = self._unsent.extend
        # A send must not block: it pins `_unsent`, so a signal handler that ran inside it could not append there.
        flags = socket.MSG_NOSIGNAL | socket.MSG_DONTWAIT
        # Each step sends. After a plain call, a handler could raise before `push` drops the sent bytes.
        self._sends = map(connected.send, repeat(self._unsent), repeat(flags))
        self._socket = connected
        self._device = device
        self._receive_buffer = memoryview(bytearray(_READ_BYTES))
        self._unread = bytearray()
        self._changes = 0
        """Counts changes to `_unread`, so that a read can tell if a signal handler has read in the meantime."""
        self._poller = Poller(connected)

    def push(self) -> bool:
        unsent = self._unsent
        while unsent:
            try:
                for count in self._sends:
                    del unsent[:count]
                    if not unsent:
                        return True
            except BlockingIOError:
                interrupts.reraise()
                return False
            except OSError:
                interrupts.reraise()
                unsent.clear()
                self._report_loss()
        return True

    def wait_for_room(self, seconds: float) -> None:
        self._poll(select.POLLOUT, seconds)

    def close(self) -> None:
        self.deliver, self.staging = ignore, None
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def release(self) -> None:
        with self.inbox.reading:  # Or a reader could use the descriptor after another file has taken it.
            self._socket.close()

    def _read_one(self, seconds: float | None) -> bool:
        unread = self._unread
        if not unread and not self._receive(seconds):
            return False
        changes = self._changes
        stop = _HEADER_BYTES + int.from_bytes(unread[:_HEADER_BYTES], "little")
        if len(unread) < stop:
            return changes != self._changes or self._receive(seconds)
        if changes == self._changes:
            self.deliver(_parse(unread[_HEADER_BYTES:stop]))
        if changes == self._changes:
            self._changes += 1
            del unread[:stop]
        return bool(unread)

    def _receive(self, seconds: float | None) -> bool:
        """Waits for more bytes, and says whether any came."""
        # A poll object allows no second caller.
        is_ready = seconds != 0 and self.inbox.readers == 1 and self._poller.spin()
        if seconds is not None and not (is_ready or self._poll(select.POLLIN, seconds)):
            return False
        try:  # Through `map`, so that no signal handler can raise between the read and the lines that keep its bytes.
            (count,) = map(self._socket.recv_into, (self._receive_buffer,))
        except BlockingIOError:
            interrupts.reraise()
            self._socket.setblocking(True)
            return False
        except OSError:
            interrupts.reraise()
            count = 0
        self._changes += 1
        self._unread += self._receive_buffer[:count]
        if not count:
            self._report_loss()
        return count > 0

    def _poll(self, events: int, seconds: float) -> bool:
        """Says whether the socket became ready in time. A closed one is, as its next use fails at once."""
        if (descriptor := self._socket.fileno()) < 0:
            return True
        poll = select.poll()
        poll.register(descriptor, events)
        return bool(poll.poll(1000 * seconds))

    def _unblock(self) -> None:
        """Python retries an interrupted `recv` when the signal handler returns. This makes the retry fail at once."""
        self._socket.setblocking(False)

    def _report_loss(self) -> None:
        reason = f"device {self._device} or its server is gone, with all that the context held on it"
        reason = self._lifeline.loss_reason() or reason
        self.deliver(AttachResponse(lost=Unavailable(reason).to_message()))


def lifeline(welcome: Welcome) -> Lifeline | None:
    connection = _send(welcome, Claim(secret=welcome.secret, lifeline=True))
    return Lifeline(connection) if connection else None


def claim(welcome: Welcome, device: int, lifeline: Lifeline) -> LocalCarrier | None:
    """Asks for a socket straight to a device, which answers with its staging buffer. None means to use the stream."""
    if connection := _send(welcome, Claim(secret=welcome.secret, device=device)):
        with suppress(OSError):
            for fd in socket.recv_fds(connection, 1, 1)[1]:
                with os.fdopen(fd, "rb"):  # Closes it, as the mapping has a descriptor of its own.
                    staging = mmap.mmap(fd, 0)
                connection.settimeout(None)
                return LocalCarrier(connection, staging, device, lifeline)
        connection.close()
    return None


def _send(welcome: Welcome, claim: Claim) -> socket.socket | None:
    """Connects and sends the claim, unless the server is on another host or belongs to another user."""
    if sys.platform != "linux" or not welcome.local_socket.startswith(LOCAL_SOCKET_PREFIX):
        return None
    # A claim needs three descriptors, and once it is sent it is too late to use the stream.
    if not descriptors.are_spare(3):
        return None
    forks.track_socket(connection := socket.socket(socket.AF_UNIX))
    with suppress(OSError):
        connection.settimeout(_CLAIM_SECONDS)
        connection.connect(f"\0{welcome.local_socket}")
        if frames.is_same_user(connection):
            connection.sendall(frames.frame(claim.SerializeToString()), socket.MSG_NOSIGNAL)
            return connection
    connection.close()
    return None
