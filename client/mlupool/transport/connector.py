"""Opens a pool's first context, and another like it each time that one is lost."""

from threading import Event
from time import monotonic

from mlupool.transport import embedded
from mlupool.transport.channels import Target, refuse_if_nested
from mlupool.transport.connection import CLOSED, Connection
from mlupool.variables import pool_address
from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Denied, Unavailable
from mlupool_proto.v1.pool_pb2 import Open

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


class Connector:
    """Keeps the address, the credentials and the request for a device, as they were at the first connection."""

    def __init__(self, address: str | None, token: str | None, opening: Open) -> None:
        """It may start the embedded server."""
        self._is_embedded = not pool_address(address)
        self._target = Target.from_environment(address, token)
        self._opening = opening

    def connect(self) -> Connection:
        connection = Connection(self._target, self._opening)
        self._opening.model = connection.model(
            0
        ).name  # A program may rely on it, and calls are checked for it.
        return connection

    def reconnect(self, since: float, closed: Event) -> Connection:
        """Tries until the opening's wait has passed `since` then, or until `closed` is set. Denied ends it at once."""
        refuse_if_nested()
        deadline, pause = since + self._opening.wait_seconds, _FIRST_PAUSE
        opening = Open()
        opening.CopyFrom(self._opening)
        while not closed.is_set():
            opening.wait_seconds = max(deadline - monotonic(), 0)
            target = Target(embedded.address(), (), None) if self._is_embedded else self._target
            try:
                return Connection(target, opening)
            except Unavailable as error:
                interrupts.reraise()
                if isinstance(error, Denied) or monotonic() >= deadline:
                    raise
            closed.wait(min(pause, deadline - monotonic()))
            pause = min(2 * pause, _LONGEST_PAUSE)
        raise CLOSED.again()
