"""A light stand-in for `asyncio.Task`, which would cost a tiny program more than all its other work in the front."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any


class EagerTask:
    """Runs a coroutine that returns nothing, from `step` on. It may await only futures, and has no `current_task`."""

    __slots__ = ("_awaited", "_coroutine", "_is_cancelled", "_on_crash")

    def __init__(self, on_crash: Callable[[BaseException], None]) -> None:
        """`on_crash` gets any exception that the coroutine lets out."""
        self._on_crash = on_crash
        self._awaited: asyncio.Future[Any] | None = None
        self._is_cancelled = False

    def start(self, coroutine: Coroutine[Any, Any, None]) -> None:
        """Runs it until it first has to wait."""
        self._coroutine = coroutine
        self._step(None)

    def cancel(self) -> None:
        """Raises CancelledError in the coroutine, in a later pass of the event loop."""
        if self._awaited:
            self._is_cancelled = True
            self._awaited.cancel()

    def _step(self, _: object) -> None:
        is_cancelled, self._is_cancelled, self._awaited = self._is_cancelled, False, None
        try:
            awaited = (
                self._coroutine.throw(asyncio.CancelledError())
                if is_cancelled
                else self._coroutine.send(None)
            )
        except StopIteration:
            return
        except BaseException as error:
            self._on_crash(error)
        else:
            self._awaited = awaited
            awaited.add_done_callback(self._step)
