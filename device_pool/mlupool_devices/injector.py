"""The faults that have been injected into one device, and the choice of which commands they hit."""

from collections.abc import Callable, Collection
from random import Random

from mlupool_proto.types.errors import Error
from mlupool_proto.v1.injection_pb2 import Injection, Mishap


class Armed:
    """An active injection, with its counts and its own random sequence."""

    def __init__(self, injection: Injection, account: int, ordinal: int) -> None:
        self.injection = injection
        self.account = account
        """The serial number of the only account that it applies to, or 0 for all."""
        self.calls = self.strikes = 0
        self._random = Random(f"{injection.seed} {ordinal}")

    def strikes_next(self) -> bool:
        self.calls += 1
        nth, rate = self.injection.nth, self.injection.rate
        struck = (self.calls >= nth and self._random.random() < rate) if rate else nth in (0, self.calls)
        self.strikes += struck
        return struck


class Injector:
    def __init__(self, ordinal: int, end_contexts: Callable[[int, Error], None]) -> None:
        """`end_contexts(serial, error)` ends the contexts of one account, or of all if `serial` is 0."""
        self.armed: dict[int, Armed] = {}
        self.end_contexts = end_contexts
        self._ordinal = ordinal

    def apply(self, injection: Injection, account: int) -> None:
        """Adds an injection or, if it has only an id, clears the one with that id."""
        if injection.mishap:
            self.armed.setdefault(injection.id, Armed(injection, account, self._ordinal))
        else:
            self.armed.pop(injection.id, None)

    def draw(self, possible: Collection[Mishap], account: int, operator: str) -> list[Armed]:
        """Counts a command, and returns the injections that hit it. Each decides independently of the others."""
        return [
            one
            for one in self.armed.values()
            if one.injection.mishap in possible
            if one.account in (0, account) and one.injection.operator in ("", operator)
            if one.strikes_next()
        ]

    def counts(self) -> dict[int, tuple[int, int]]:
        return {id: (one.calls, one.strikes) for id, one in self.armed.items()}
