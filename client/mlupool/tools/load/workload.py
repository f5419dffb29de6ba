"""What the generator needs of the traffic that it offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from mlupool.errors import CommandError
from mlupool_proto.types.errors import Error

WRONG = "wrong result"


class LoadError(CommandError):
    """A run cannot be made."""


class Failure(NamedTuple):
    kind: str
    """One of a few names, under which failures are counted. `WRONG` is that of a failed check."""
    detail: str

    @staticmethod
    def of(error: Error) -> "Failure":
        return Failure(error.status.name, error.reason)


class Outcome(NamedTuple):
    ended: float
    """When the request ended, by `time.monotonic`. Checking its results comes after."""
    queued: float = 0.0
    executed: float = 0.0
    """Like `queued`, in seconds on a device."""
    failure: Failure | None = None
    checked: bool = False


Done = Callable[[Outcome], None]


class Session(Protocol):
    """One worker process's connections."""

    capacity: int
    """The most requests that may be under way."""

    def start(self, request: int, check: bool, done: Done) -> None:
        """Sends a request, and neither waits nor raises. Any thread may call it, even from within a `done`.

        `done` is called later, from another thread.
        """

    def close(self) -> None:
        """Drops the requests that are under way."""


@dataclass(frozen=True)
class Subject:
    """What a report says was tested."""

    name: str
    pool: str
    way: str
    """How requests reach the pool, such as "contexts"."""
    devices: list[str]
    """Each device's model."""
    checking: str
    """A sentence on what results are compared with, or on why they are not checked."""


class Workload(Protocol):
    """The requests to offer, and how to connect. It is pickled to each worker process."""

    @property
    def subject(self) -> Subject: ...

    @property
    def mix(self) -> Sequence[tuple[str, float]]:
        """For each request, the name of its kind and its weight. Reports have a row for each kind."""

    def open(self) -> Session:
        """Returns when the session is ready to be measured. Raises LoadError or mlupool.Error."""
