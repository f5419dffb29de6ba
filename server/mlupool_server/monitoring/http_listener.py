"""The HTTP listener for metrics and probes. It shares the front's event loop, so it keeps connections few and short."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial

from aiohttp import web
from aiohttp.http import HttpProcessingError

from mlupool_proto.types.limits import KIB
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.configuration.errors import BadConfig
from mlupool_server.monitoring import endpoints
from mlupool_server.network.listening import accepting, bound
from mlupool_server.network.strangers import Strangers
from mlupool_server.state import State

_MAX_CONNECTIONS = 128
_REQUEST_BYTES = 16 * KIB

log = logging.getLogger(__name__)
# aiohttp would log each request that does not parse, and quote it: token and all.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


class _Connection(web.RequestHandler):
    def __init__(self, server: web.Server) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            logger=log,
            access_log=None,  # type: ignore[arg-type]
            lingering_time=0,
            auto_decompress=False,
        )
        self.ended = asyncio.Event()
        self._received = 0

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > _REQUEST_BYTES:
            self.ended.set()
        else:
            super().data_received(data)

    def connection_lost(self, error: BaseException | None) -> None:
        super().connection_lost(error)
        self.ended.set()


@asynccontextmanager
async def serving_http(state: State, address: str, tls: Certificates | None) -> AsyncIterator[str]:
    """Listens, and gives its URL."""

    async def answer_once(request: web.BaseRequest) -> web.Response:
        response = await endpoints.answer(state, tls, request)
        response.force_close()
        return response

    async with AsyncExitStack() as stack:
        try:
            for listener in (listeners := stack.enter_context(bound(address))):
                serve = partial(_serve, web.Server(answer_once), tls, Strangers(_MAX_CONNECTIONS))
                await stack.enter_async_context(accepting(listener, serve))
        except BadConfig as error:
            raise BadConfig(f"metrics: {error}") from None
        except OSError as error:  # Another server bound it at the same moment.
            raise BadConfig(f"metrics: cannot listen on {address}: {error.strerror}") from None
        yield f"{'https' if tls else 'http'}://{address.rpartition(':')[0]}:{listeners[0].getsockname()[1]}"


async def _serve(
    server: web.Server, tls: Certificates | None, strangers: Strangers, accepted: socket.socket
) -> None:
    loop, connection = asyncio.get_running_loop(), _Connection(server)
    with suppress(OSError):
        async with strangers.admit():
            context = tls.current.for_http if tls else None
            transport, _ = await loop.connect_accepted_socket(lambda: connection, accepted, ssl=context)
            try:
                await connection.ended.wait()
            finally:
                transport.abort()
