"""Opens the contexts of an asyncio pool. All that blocks happens on a thread, the first import of this included."""

import asyncio
from functools import partial
from threading import Event

from mlupool.aio.calls import AsyncCalls
from mlupool.arrays.contexts import Contexts
from mlupool.transport import fork_barrier
from mlupool.transport.async_link import AsyncLink
from mlupool.transport.connection import CLOSED, Connection
from mlupool.transport.connector import Connector
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.v1.pool_pb2 import Welcome


def open_contexts(
    connector: Connector, loop: asyncio.AbstractEventLoop, reconnect: bool
) -> Contexts[AsyncCalls]:
    connection = connector.connect()
    link = AsyncLink(connection.model(0), loop)
    try:
        connection.link(0, link.adopt)
    except BaseException:
        link.end(CLOSED)
        connection.close()
        raise
    first = AsyncCalls(link, connection.welcome, connection.close, is_remote=link.carrier.staging is None)
    return Contexts(first, partial(_reopen, connector, loop) if reconnect else None)


def _reopen(
    connector: Connector, loop: asyncio.AbstractEventLoop, lost: AsyncCalls, since: float, _: Event
) -> AsyncCalls:
    """Gives a context that takes calls at once, and sends them when a thread has connected."""
    attempt = _Reconnection(AsyncLink(lost.link.model, loop), lost.welcome)
    fork_barrier.start_thread(
        partial(attempt.run, connector, since), name="mlupool-connect", is_busy=lambda: True
    )
    return AsyncCalls(attempt.link, attempt.welcome, attempt.close, lost.is_remote)


class _Reconnection:
    """A connection on its way. It must not refer to the context, whose last reference is what gives it up."""

    def __init__(self, link: AsyncLink, earlier: Welcome) -> None:
        self.link = link
        self.welcome = Welcome()
        """The lost context's, until the new one's comes."""
        self.welcome.CopyFrom(earlier)
        self._connection: Connection | None = None
        self._closed = Event()

    def run(self, connector: Connector, since: float) -> None:
        try:
            self._connection = connection = connector.reconnect(since, self._closed)
            self.welcome.CopyFrom(connection.welcome)
            connection.link(0, self.link.adopt)
        except Exception as error:
            self.link.end(
                error.again() if isinstance(error, Error) else Unavailable(f"cannot reconnect: {error}")
            )
        if self.link.lost:
            self.close()

    def close(self, *, wait: bool = True) -> None:
        self.link.end(CLOSED)
        if connection := self._connection:
            connection.close(wait=wait)
        else:
            self._closed.set()
