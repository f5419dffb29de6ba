"""Starts a server's parts in order, waits for a signal, and stops them."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from pathlib import Path
from typing import Any

from mlupool_devices.device_process import DeviceProcess
from mlupool_devices.logs import event
from mlupool_devices.pool import running_devices
from mlupool_proto.protocol import owner_keys
from mlupool_server.configuration.addresses import check_address
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.configuration.config import load
from mlupool_server.front import serving
from mlupool_server.network.listening import holding_socket_path
from mlupool_server.reloading import Reloader
from mlupool_server.state import State
from mlupool_server.tenancy.owner import Owner

log = logging.getLogger(__name__)


async def serve(
    first: DeviceProcess, file: Path | None, overrides: Mapping[str, Any], embedded: bool
) -> None:
    """SIGTERM drains the server. SIGINT, or a second signal, stops it at once."""
    signals, config = _signals(embedded), load(file, overrides)
    owner = None
    async with AsyncExitStack() as stack:
        if not embedded:
            check_address(config)
            owner = Owner(path := owner_keys.socket_path(config.listen))
            if path:
                stack.enter_context(holding_socket_path(path, owner.key))
        devices = running_devices(first, config.device_settings(), warm=config.warm_up)
        pool = await stack.enter_async_context(devices)
        state, tls = State(pool, config, owner), Certificates(config.tls) if config.tls else None
        http: AbstractAsyncContextManager[str | None] = nullcontext()
        if config.metrics and not embedded:
            from mlupool_server.monitoring.http_listener import serving_http  # aiohttp is slow to load.

            http = serving_http(state, config.metrics, tls)
        async with http as url, serving(state, None if embedded else config.listen, tls) as front:
            tasks: list[asyncio.Task[object]] = []
            if owner and not path:
                tasks.append(asyncio.create_task(state.liveness.watch()))
            if file:
                tasks.append(asyncio.create_task(Reloader(file, overrides, state, tls).watch()))
            gc.freeze()  # Otherwise each full collection stalls every RPC while it walks all loaded code.
            where = f"{front.address}, with metrics at {url}/metrics" if url else front.address
            direct = state.direct_socket
            start = event(
                "start", address=front.address, direct_port=(direct and direct.port) or None, http=url
            )
            log.info("serving on %s", where, extra=start)
            # A program that was forked cannot use gRPC, so it must learn of its own server's direct socket here.
            beside = f"{direct.file} beside " if embedded and direct else ""
            with suppress(BrokenPipeError):  # Whoever started it has already gone.
                os.write(sys.stdout.fileno(), os.fsencode(f"listening on {beside}{front.address}\n"))
            if await signals.get() == signal.SIGTERM and not embedded:
                log.info("draining", extra=event("drain_server"))
                tasks += asyncio.create_task(front.drain()), asyncio.create_task(signals.get())
                await asyncio.wait(tasks[-2:], return_when=asyncio.FIRST_COMPLETED)
            log.info("stopping", extra=event("stop"))
            for task in tasks:
                task.cancel()


def _signals(embedded: bool) -> asyncio.Queue[int]:
    """The end of an embedded server's standard input counts as SIGINT."""
    loop, signals = asyncio.get_running_loop(), asyncio.Queue[int]()

    def orphaned() -> None:
        loop.remove_reader(sys.stdin)
        signals.put_nowait(signal.SIGINT)

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, signals.put_nowait, number)
    if embedded:
        loop.add_reader(sys.stdin, orphaned)
    return signals
