"""The one context that all of a process's threads share."""

from collections.abc import Callable
from functools import partial
from threading import RLock
from typing import Any

from mlupool.arrays import pool
from mlupool.torch.device import Device
from mlupool.transport import forks

_open: Callable[[], pool.Pool] = pool.connect
_device: Device | None = None
_opening = RLock()


def connect(address: str | None = None, **options: Any) -> None:
    """Chooses the pool for PyTorch's calls, by the arguments of `mlupool.connect`, and opens a context there."""
    global _open, _device
    opener = partial(pool.connect, address, **options)
    with _opening:
        # The old context may hold the device that is wanted. It ends when the last call that uses it returns.
        _device = None
        _open, _device = opener, Device(opener())


def current() -> Device:
    """The device for a new call. After a fork or a loss it opens another context, which loses no tensor."""
    global _device
    if (device := _device) is None or device.is_lost():
        with _opening:
            if _device is None or _device is device:
                _device = None
                _device = Device(_open())
            device = _device
    return device


def _unlock() -> None:
    global _opening
    _opening = RLock()


forks.in_child(_unlock)
