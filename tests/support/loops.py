"""Tests that are coroutines."""

import asyncio
import functools


def on_a_loop(test, run=asyncio.run):
    """Runs the test on a loop of its own. An exception that only the loop sees, as in a callback, fails it too."""

    async def watched(**fixtures):
        reports = []
        asyncio.get_running_loop().set_exception_handler(lambda _, report: reports.append(report))
        await test(**fixtures)
        assert reports == []

    @functools.wraps(test)
    def plain(**fixtures):
        run(watched(**fixtures))

    return plain


async def misses_deadline(awaitable, seconds=0.05):
    try:
        async with asyncio.timeout(seconds):
            await awaitable
    except TimeoutError:
        return
    raise AssertionError("it came in time")
