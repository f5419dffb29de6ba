"""The two sides of each comparison: the stock operators, and the pool's. Both run in this process."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any
from unittest import mock

import mlupool.torch
from mlupool.torch import serving


@contextmanager
def on_the_pool() -> Iterator[None]:
    mlupool.torch.install()
    try:
        yield
    finally:
        mlupool.torch.uninstall()


STOCK, POOL = "stock", "mlupool"
SIDES: dict[str, Callable[[], AbstractContextManager[None]]] = {STOCK: nullcontext, POOL: on_the_pool}


@contextmanager
def watching(around: Callable[[], AbstractContextManager[Any]] = nullcontext) -> Iterator[None]:
    """Runs each of the pool's calls within `around()`. Raises unless there are some, and all are served."""
    run, served = serving.run, []

    def watched(*arguments: Any, **keywords: Any) -> Any:
        served.append(False)
        with around():
            result = run(*arguments, **keywords)
        served[-1] = True
        return result

    with mock.patch.object(serving, "run", watched):
        yield
    if not (served and all(served)):
        raise RuntimeError(f"the pool served {sum(served)} of {len(served)} calls")
