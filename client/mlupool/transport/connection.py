"""One context on a pool: its stream, and a link to each device that it uses."""

import atexit
import secrets
from collections.abc import Callable
from threading import RLock

from mlupool import observers
from mlupool.transport import forks, local, placement
from mlupool.transport.address_space import AddressSpace
from mlupool.transport.carrier import Carrier
from mlupool.transport.channels import Target, refuse_if_nested
from mlupool.transport.link import InterceptedLink, Link
from mlupool.transport.stream import Stream
from mlupool.variables import switch
from mlupool_proto.types.errors import Error, Unavailable
from mlupool_proto.types.models import Model
from mlupool_proto.v1.pool_pb2 import Open

CLOSED = Unavailable("the connection was closed")


class Connection:
    def __init__(self, target: Target | None = None, opening: Open | None = None) -> None:
        """Opens the context. An argument that is left out is taken from the environment."""
        refuse_if_nested()
        self._interceptors = observers.interceptors()
        self._may_be_local = switch("MLUPOOL_LOCAL") is not False
        self._stream = Stream(
            target or Target.from_environment(), placement.request() if opening is None else opening
        )
        self._links: dict[int, Link] = {}
        self._linking = RLock()
        self.welcome = self._stream.welcome
        self.devices = self.welcome.devices
        seed = secrets.randbits(64)
        self._spaces = [AddressSpace(ordinal, seed) for ordinal in range(len(self.devices))]
        forks.track(self)
        atexit.register(self.close)
        self._stream.start(self._end_links)

    @property
    def lost(self) -> Error | None:
        return self._stream.lost

    def model(self, device: int) -> Model:
        return Model.from_message(self.devices[device].figures)

    def link(self, device: int, adopt: Callable[[Carrier], Link] | None = None) -> Link:
        """Opens a new link to a device. Any earlier link to that device must have ended.

        `adopt` gives the carrier to a link that was made beforehand.
        """
        refuse_if_nested()
        model = self.model(device)
        with self._linking:
            lifeline = self._stream.lifeline
            claimed = local.claim(self.welcome, device, lifeline) if lifeline and self._may_be_local else None
            carrier: Carrier = claimed or self._stream.carrier(device)
            for observer in self._interceptors:
                carrier = observer.intercept(carrier, device, model)
            kind = InterceptedLink if self._interceptors else Link
            self._links[device] = link = (
                adopt(carrier) if adopt else kind(carrier, model, self._spaces[device])
            )
        if self.lost:
            link.end(self.lost)
            raise self.lost.again()
        return link

    def close(self, *, wait: bool = True) -> None:
        """The garbage collector must not `wait`: it may be running on a thread that closing needs."""
        atexit.unregister(self.close)
        if self.lost is not forks.PARENTS:
            self._end_links(self.lost or CLOSED)
            self._stream.close(wait=wait)

    def abandon(self) -> None:
        self._stream.lost = forks.PARENTS
        for link in self._links.values():
            link.abandon(forks.PARENTS)

    def _end_links(self, error: Error) -> None:
        for link in list(self._links.values()):
            link.end(error)
