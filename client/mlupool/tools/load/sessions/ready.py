"""A scenario's steps made ready on one device: their launches prepared, and their inputs uploaded once."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.launching.prepared import Prepared
from mlupool.tools.load.steps import Copy, Launch, Variant
from mlupool.tools.load.workload import WRONG, Failure
from mlupool.transport import transfers
from mlupool.transport.carrier import Reply
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types.limits import MAX_READ_BYTES
from mlupool_proto.types.regions import Region

Check = Callable[[], Failure | None]


def _place(link: Link, size: int, content: NDArray[Any] | None) -> Region:
    region = Region(link.addresses.reserve(size), size)
    link.allocate(region.address, size)
    if content is not None:
        transfers.upload(link, region, transfers.rows_of(content))
    return region


def _frees(outputs: dict[str, int]) -> bytes:
    return b"".join(wire.entry(wire.free(address)) for address in outputs.values())


class ReadyLaunch:
    def __init__(self, link: Link, shapes_only: bool, launch: Launch) -> None:
        self._link = link
        self._launch = launch
        self._shapes_only = shapes_only
        self._plan = plan = Plan(launch.example.checked(link.model))
        self._prepared = Prepared(link, plan.call)
        self._inputs = {
            name: _place(link, plan.operands[name].bytes, (launch.inputs or {}).get(name)).address
            for name in launch.example.shapes
            if name in plan.operands
        }
        outputs = self._reserve()
        # With its results freed at once, the next launch can have the same addresses.
        self._usual = self._command(outputs), _frees(outputs)

    def entries(self, reply: Reply, checks: list[Check] | None) -> bytes:
        """The entries to send. Given `checks`, it adds one, which the caller must run, as that frees the results."""
        command, frees = self._usual
        if checks is not None:
            outputs = self._reserve()
            command, frees = self._command(outputs), b""
            checks.append(partial(self._check, reply, outputs))
        return wire.entry_opening(len(command), reply.ticket) + command + frees

    def _check(self, reply: Reply, outputs: dict[str, int]) -> Failure | None:
        results = {}
        try:
            shapes = self._plan.shapes(self._link.wait(reply).counts)
            for output, shape in zip(self._plan.returned, shapes, strict=True):
                results[output.name] = array = np.empty(shape, output.dtype)
                if array.size:
                    region = Region(outputs[output.name], array.nbytes)
                    transfers.download(self._link, region, transfers.rows_of(array))
        finally:
            self._link.send_together(_frees(outputs), now=False)
        return self._launch.verify(results)

    def _reserve(self) -> dict[str, int]:
        return {
            output.name: self._link.addresses.reserve(output.spec.bytes) for output in self._plan.returned
        }

    def _command(self, outputs: dict[str, int]) -> bytes:
        operands = [{"address": (self._inputs | outputs).get(name)} for name in self._plan.operands]
        call = {"id": self._prepared.id, "operands": operands}
        return wire.command(call=call, timed=True, shapes_only=self._shapes_only)


class ReadyCopy:
    """An upload or a download. Both move the same random bytes, so the device's memory can always be checked."""

    def __init__(self, link: Link, shapes_only: bool, copy: Copy) -> None:
        self._link = link
        self._shapes_only = shapes_only
        self._up = copy.up
        self._content = _content(copy)
        self._region = _place(link, copy.size, None if shapes_only else self._content)
        self._host = np.empty_like(self._content)

    def run(self) -> None:
        link, region = self._link, self._region
        if self._up:
            transfers.upload(link, region, self._content)
        elif self._shapes_only:
            parts = (region.part(*piece).to_message() for piece in region.pieces(MAX_READ_BYTES))
            for reply in [link.post(wire.command(read={"region": part}, shapes_only=True)) for part in parts]:
                link.wait(reply)
        else:
            transfers.download(link, region, self._host)

    def check(self) -> Failure | None:
        if self._up:
            transfers.download(self._link, self._region, self._host)
        same = np.array_equal(self._host, self._content)
        return None if same else Failure(WRONG, f"a copy of {self._region.size} bytes came back changed")


_content = cache(Copy.content)

Phase = list[ReadyLaunch] | ReadyCopy
"""Launches that are sent together, or a copy."""


def make_ready(link: Link, variants: Sequence[Variant | None], shapes_only: bool) -> list[list[Phase]]:
    """The phases of each variant that the link may be given."""
    launch, copy = (cache(partial(kind, link, shapes_only)) for kind in (ReadyLaunch, ReadyCopy))
    ready: list[list[Any]] = []
    for variant in variants:
        ready.append([])
        for kind, steps in groupby(variant.steps if variant else (), type):
            made = list(map(launch if kind is Launch else copy, steps))
            ready[-1] += [made] if kind is Launch else made
    return ready
