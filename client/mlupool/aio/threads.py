"""Runs the steps that must block, connecting and closing, beside the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

from mlupool.transport import fork_barrier

T = TypeVar("T")


async def in_thread(function: Callable[[], T]) -> T:
    """As `asyncio.to_thread`, but a cancelled call holds up neither the end of the loop nor that of the program."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()
    fork_barrier.start_thread(partial(_settle, future, function), name="mlupool-connect", is_busy=future.done)
    return await asyncio.wrap_future(future)


def _settle(future: Future[T], function: Callable[[], T]) -> None:
    try:
        future.set_result(function())
    except BaseException as error:
        future.set_exception(error)
