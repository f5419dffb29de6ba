"""Random chains of calls, among frees, reused addresses, `cancel` and `postpone`, held to what NumPy gives.

`python -m tests.faults.random_chains FIRST STOP` tries the chain of each seed in that range.
"""

import asyncio
import os
import sys
import traceback
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np
import uvloop

from mlupool_devices.settings import Settings
from mlupool_devices.sharing import ledger
from mlupool_devices.sharing.accounts import Quota
from mlupool_proto.types import dtypes
from mlupool_proto.types.models import MLU590
from mlupool_proto.v1.model_pb2 import TIMING_MODELLED, TIMING_UNSPECIFIED
from mlupool_proto.v1.pool_pb2 import CAUSE_CANCELLED, CAUSE_FAULT, CAUSE_MALFORMED, CAUSE_REFUSED
from tests.faults import budgets
from tests.support.device_contexts import DeviceContext
from tests.support.raw import A, B, abs_launch, deduced, read_array, region

_STEPS = 120
_SHORT, _LONG = 6, 200_000  # Only the kernels of short arrays run in the device's own process.
_GREATER = [{"name": "mode", "integer": 4}]


class Array(NamedTuple):
    address: int
    values: np.ndarray | None
    """None if its call, or an earlier one in its chain, fails."""
    is_sized: bool
    """Whether the client would know its shape."""

    @property
    def operand(self):
        return (
            (self.address, dtypes.from_numpy(self.values.dtype), self.values.shape)
            if self.is_sized
            else self.address
        )


class Program:
    """Makes the commands, and for each ticket the outcomes that are allowed: an array's values, or a cause."""

    def __init__(self, rng):
        self.rng = rng
        self.commands = [
            {"prepare": {"id": size, "launch": abs_launch(A, B, size)}} for size in (_SHORT, _LONG)
        ]
        self.allowed, self.live, self.spare, self.holds, self.reads = {}, [], [], [], []
        self.addresses, self.tickets = count(A, 1 << 30), count(1)
        self.is_observed = rng.random() < 0.3
        steps = [self.upload, self.absolute, self.subtract, self.take, self.select, self.free, self.read]
        steps += [self.hold, self.release, self.postpone, self.cancel, self.refuse]
        self.upload()
        for step in rng.choices(steps, [2, 5, 3, 3, 1, 12, 3, 2, 1, 3, 1, 0.5], k=_STEPS):
            step()
        while self.holds:
            self.release()
        while self.live:
            if rng.random() < 0.5:
                self.read()
            self.free(keep=0)

    def ask(self, command, *allowed):
        self.commands.append({**command, "ticket": (ticket := next(self.tickets))})
        self.allowed[ticket] = list(allowed)
        return ticket

    def new(self, values, is_sized=False):
        address = self.spare.pop() if self.spare else next(self.addresses)
        self.live.append(Array(address, values, is_sized and values is not None))
        return address

    def call(self, command):
        if self.is_observed:
            self.ask({**command, "unasked": True, "timed": True}, None, CAUSE_CANCELLED)
        else:
            self.commands.append(command)

    def pick(self):
        return self.rng.choice(self.live[-4:] if self.rng.random() < 0.7 else self.live)

    def upload(self):
        size = _LONG if self.rng.random() < 0.03 else _SHORT
        values = np.random.default_rng(self.rng.getrandbits(32)).normal(size=size).astype(np.float32)
        self.commands.append(
            {"allocate": {"address": self.new(values, True), "size": values.nbytes, "data": values.tobytes()}}
        )

    def absolute(self):
        """Prepared if it can be. The same command comes again and again, so the device caches its task."""
        x = self.pick()
        y = self.new(None if x.values is None else abs(x.values), x.is_sized)
        prepared = x.is_sized and {"id": len(x.values), "operands": [{"address": x.address}, {"address": y}]}
        self.call({"call": prepared} if prepared else deduced("abs", [y], x=x.operand))

    def subtract(self):
        x = self.pick()
        y = self.rng.choice(
            [
                one
                for one in self.live
                if x.values is None or one.values is None or len(one.values) == len(x.values)
            ]
        )
        result = self.new(None if x.values is None or y.values is None else x.values - y.values)
        self.call(
            deduced("array.arithmetic", [result], [{"name": "mode", "integer": 1}], x=x.operand, y=y.operand)
        )

    def take(self):
        """Has two outputs of a length that the data decides, and frees one at once."""
        x = self.pick()
        outputs = [self.new(None if x.values is None else x.values[x.values > 0]), self.new(None)]
        self.call(deduced("megdnn.cond_take", outputs, _GREATER, data=x.operand, mask=x.operand))
        self.free(index=-1)

    def select(self):
        """Fails if the array is too short."""
        x, index = self.pick(), self.rng.randrange(3)
        result = self.new(x.values[[index]] if x.values is not None and index < len(x.values) else None)
        command = deduced("array.index", [result], x=x.operand, **{"indices[0]": (0, dtypes.INT32, [1])})
        command["call"]["operands"][1]["data"] = np.int32(index).tobytes()
        self.call(command)

    def refuse(self):
        """A call that fails on arrival must leave its input as it is."""
        x = self.pick()
        self.ask(deduced("none", [self.new(None)], x=x.operand), CAUSE_MALFORMED)

    def free(self, keep=1, index=None):
        if len(self.live) > keep:
            self.spare.append(
                self.live.pop(self.rng.randrange(len(self.live)) if index is None else index).address
            )
            self.commands.append({"free": self.spare[-1]})

    def read(self):
        x = self.pick()
        command = {"read": region(x.address, x.values.nbytes)} if x.is_sized else read_array(x.address)
        self.reads.append(self.ask(command, *_FAILURES if x.values is None else [x.values.tobytes()]))

    def hold(self):
        self.holds.append(self.ask({"hold": {}}, None))

    def release(self):
        if self.holds:
            self.commands.append({"release": self.holds.pop(0)})

    def postpone(self):
        if self.rng.random() < 0.8:
            self.commands.append({"postpone": {}})
        else:
            self.reads.append(self.ask({"postpone": {}}, None))

    def cancel(self):
        if self.reads:
            self.allowed[ticket := self.rng.choice(self.reads[-3:])].append(CAUSE_CANCELLED)
            self.commands.append({"cancel": ticket})


_FAILURES = CAUSE_FAULT, CAUSE_MALFORMED, CAUSE_REFUSED


async def try_chain(pool, account, rng):
    """Some chains are abandoned halfway. The others must leave the context with nothing."""
    program, context = Program(rng), await DeviceContext.on(pool.devices[0], account)
    is_abandoned = rng.random() < 0.2
    commands = program.commands[:_STEPS] if is_abandoned else program.commands
    try:
        while commands:
            context.send(*commands[: (size := rng.choice([1, 5, 50]))])
            commands = commands[size:]
            if rng.random() < 0.3:
                await asyncio.sleep(0)
        if is_abandoned:
            await context.do(mark={}, at_once=True)
            return
        await context.do(mark={})
        for ticket, allowed in program.allowed.items():
            result = await context.result(ticket)
            outcome = result.error.cause or (b"".join(result.data) if result.data else None)
            assert outcome in allowed, f"ticket {ticket} got {result!s:.300}"
        await context.do(forget=_SHORT), await context.do(forget=_LONG)
        held = account.rows.total(ledger.MEMORY), account.rows.total(ledger.RECORDS)
        assert held == (0, 0), f"the context still holds {held}"
    finally:
        context.close()
        await budgets.settled(pool, account)


async def _try_seeds(seeds):
    timings = TIMING_UNSPECIFIED, TIMING_MODELLED
    pools = [budgets.pool_in_this_process(Settings(MLU590, 1, 60, timing=timing)) for timing in timings]
    tenants, failures = [(pool, pool.accounts.open(Quota())) for pool in pools], 0
    for seed in seeds:
        try:
            with budgets.leaving_no_cycles():
                await asyncio.wait_for(try_chain(*tenants[seed % 4 == 3], Random(seed)), 300)
        except Exception:
            failures += 1
            print(f"seed {seed}: {traceback.format_exc()}", flush=True)
    print(f"{len(seeds) - failures} of {len(seeds)} chains were right", flush=True)
    os._exit(bool(failures))  # As a device does.


if __name__ == "__main__":
    with budgets.device_process():
        uvloop.run(_try_seeds(range(*map(int, sys.argv[1:]))))
