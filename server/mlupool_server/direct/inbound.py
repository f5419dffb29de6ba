"""Holds a direct socket's half-received requests to its tenant's budget, like those that gRPC buffers."""

from collections.abc import Callable
from typing import cast

from mlupool_server.direct.rpc import DirectRpc
from mlupool_server.flow_control.intake import WINDOW_BYTES, InboundStream, Intake
from mlupool_server.rpcs import Rpc


class InboundFrames(InboundStream):
    """The entry of a context's direct socket. A request is a view of the socket's buffer, and is never compressed."""

    def __init__(
        self, intake: Intake, rpc: DirectRpc, can_resume: bool, at_once: Callable[[memoryview], bool]
    ) -> None:
        """`at_once` is as in `DirectRpc`."""
        super().__init__(intake, cast(Rpc, rpc), can_resume)
        self._direct = rpc

        def apply_and_credit(request: memoryview) -> bool:
            if is_applied := at_once(request):
                self.connection.credit(len(request))
            return is_applied

        rpc.at_once = apply_and_credit

    async def read(self, limit: int) -> memoryview | None:  # type: ignore[override]
        """The socket enforces the limit itself, from a frame's header."""
        if self.refusal:
            raise self.refusal
        self.room = WINDOW_BYTES + limit
        request = await self._direct.read_frame()
        self.room = WINDOW_BYTES
        if request:
            self.connection.credit(len(request))
        return request
