"""The pool on its own, with no front. A test is a coroutine, which `run` drives on the pool's loop."""

import asyncio
from contextlib import AsyncExitStack

import pytest
import uvloop

from mlupool_devices.device_process import first_process
from mlupool_devices.pool import running_devices
from mlupool_devices.settings import Settings
from mlupool_proto.types.models import MLU370_X4, MLU590


@pytest.fixture(scope="package")
def run():
    with asyncio.Runner(loop_factory=uvloop.new_event_loop) as runner:
        yield runner.run


@pytest.fixture(scope="package")
def pool(run):
    stack, settings = AsyncExitStack(), [Settings(model, 1, 60) for model in (MLU590, MLU370_X4)]
    first = stack.enter_context(first_process())
    yield run(stack.enter_async_context(running_devices(first, settings, warm=False)))
    run(stack.aclose())
