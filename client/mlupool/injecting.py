"""Faults on demand, for testing a program's own handling of errors. A pool with tenants takes them from admins."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from mlupool.transport import unary
from mlupool.transport.channels import Target
from mlupool_proto.v1 import injection_pb2
from mlupool_proto.v1.injection_pb2 import Injection


class Injections:
    def __init__(self, target: Target) -> None:
        self._call = partial(unary.call, target, injection_pb2)

    def add(self, text: str) -> Injection:
        from mlupool_proto.protocol import injections  # Here, as it loads every operator's declaration.

        added: Injection = self._call("Inject", injection=injections.parse(text)).injection
        return added

    def in_force(self) -> list[Injection]:
        return list(self._call("ListInjections").injections)

    def clear(self, id: int = 0) -> None:
        """Clears one injection, or all of them for 0."""
        self._call("ClearInjections", id=id)


@contextmanager
def inject(
    fault: str, *, address: str | None = None, token: str | None = None, **settings: object
) -> Iterator[None]:
    """Brings about a fault while the `with` block lasts. Calls count as they reach a device, so sync at both ends.

    Args:
        fault: "latency", "out-of-memory", "failed-launch" or "device-loss".
        address: As for `connect`, so by default the pool that the program's other calls use.
        token: An admin's. The default is MLUPOOL_TOKEN.
        settings: Any of `seconds`, `rate`, `nth`, `seed`, `tenant`, `device` and `operator`.
    """
    injections = Injections(Target.from_environment(address, token))
    added = injections.add(" ".join([fault, *(f"{key}={value}" for key, value in settings.items())]))
    try:
        yield
    finally:
        injections.clear(added.id)
