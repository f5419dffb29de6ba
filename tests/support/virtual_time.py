"""An event loop whose time moves only when everything on it waits."""

import asyncio
import selectors

from mlupool_devices.clock import Clock


class _Selector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout):
        self.now += max(timeout, 1e-7)
        return []


def virtual_loop():
    loop = asyncio.SelectorEventLoop(selector := _Selector())
    loop.time = lambda: selector.now
    return loop


def clock_of(loop):
    def finish_at(moment, future):
        loop.call_at(moment / 1e9, lambda: future.cancelled() or future.set_result(None))

    return Clock(loop.time, lambda: round(1e9 * loop.time()), loop.time, finish_at)
