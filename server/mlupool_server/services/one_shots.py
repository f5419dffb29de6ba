"""The one-shot service of each operator library: a unary RPC for each operator, which runs a program of one step."""

from functools import cached_property, partial

import grpc

from mlupool_proto.declare.libraries import Library
from mlupool_server.programs import reading
from mlupool_server.programs.reading import Reader
from mlupool_server.rpcs import Handler, Handlers, unary_handler
from mlupool_server.services import program_calls
from mlupool_server.state import State


class Service(grpc.GenericRpcHandler):
    """Routes one library's RPCs. It loads the library at the first of them."""

    def __init__(self, state: State, library: Library) -> None:
        self._state = state
        self._library = library
        self._prefix = f"/{library.service}/"

    def service(self, details: grpc.HandlerCallDetails) -> "Handler | None":
        return self._handlers.get(details.method) if details.method.startswith(self._prefix) else None

    @cached_property
    def _handlers(self) -> Handlers:
        return {
            self._prefix + name: unary_handler(partial(program_calls.serve, self._state, Reader(operator)))
            for name, operator in reading.load(self._library.name).items()
        }
