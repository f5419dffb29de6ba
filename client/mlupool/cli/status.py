"""`mlupool status`: a pool's devices, tenants and contexts, and the contexts that wait for a device."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

import typer
from google.protobuf.message import Message

from mlupool import admin
from mlupool.cli.admin import Address, target_at
from mlupool.transport.channels import Target
from mlupool_proto.host.terminals import printable
from mlupool_proto.types.errors import Denied, Unavailable
from mlupool_proto.v1.admin_pb2 import GetStatusResponse

_WATCH_SECONDS = 1
_UNWRAPPED = 1000


def command(
    watch: Annotated[bool, typer.Option("--watch", help="Show it anew each second, until Ctrl-C.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON: with --watch, a line each time.")
    ] = False,
    address: Address = "",
) -> None:
    """Shows a pool's devices, tenants, contexts and line. A tenant sees only its own, and an admin all."""
    target = target_at(address)
    first = admin.status(target)
    statuses = _watch(target, first) if watch else iter([first])
    with suppress(KeyboardInterrupt, BrokenPipeError):
        if as_json:
            _print_json(statuses, None if watch else 2)
        else:
            _print_tables(target, statuses, watch)


def _watch(target: Target, first: GetStatusResponse) -> Iterator[GetStatusResponse | str]:
    """Yields a status each second, or while the server is down, the reason that there is none."""
    yield first
    while True:
        time.sleep(_WATCH_SECONDS)
        try:
            yield admin.status(target)
        except Denied:
            raise
        except Unavailable as error:
            yield printable(error.reason)


def _print_json(statuses: Iterator[GetStatusResponse | str], indent: int | None) -> None:
    for status in statuses:
        if isinstance(status, str):
            print(f"mlupool: {status}", file=sys.stderr)
        else:
            print(json.dumps(_plain(status), indent=indent), flush=True)


def _plain(message: Message) -> dict[str, Any]:
    """A message as a dict. Protobuf's own JSON would quote each 64-bit number, and leave out what is unset."""
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            value = list(map(_plain, value) if field.message_type else value)
        elif field.message_type:
            value = _plain(value)
        elif field.has_presence and not message.HasField(field.name):
            value = None
        fields[field.name] = value
    return fields


def _print_tables(target: Target, statuses: Iterator[GetStatusResponse | str], watch: bool) -> None:
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    from mlupool.cli import status_tables

    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    pages = (
        Text(one, "red") if isinstance(one, str) else status_tables.page(target.address, one)
        for one in statuses
    )
    if not (watch and console.is_terminal):
        for page in pages:
            console.print(page)
        return
    with Live(console=console, screen=True, auto_refresh=False) as live:
        for page in pages:
            live.update(page, refresh=True)
