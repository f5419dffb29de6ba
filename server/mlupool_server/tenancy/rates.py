"""A rate that allows bursts."""

import time


class TokenBucket:
    """A rate limiter that starts full. Its rate and size are given at each use, as a reload may change them."""

    def __init__(self) -> None:
        self._left = float("inf")
        self._filled_at = time.monotonic()

    def take(self, per_second: float, burst: float) -> bool:
        now = time.monotonic()
        self._left = min(self._left + per_second * (now - self._filled_at), burst)
        self._filled_at = now
        if self._left < 1:
            return False
        self._left -= 1
        return True
