"""The NumPy API for asyncio. Calls only queue work, and their results are awaited. Nothing blocks the event loop."""

from mlupool.aio.pool import Pool, connect

__all__ = ["Pool", "connect"]
