"""Frees, reuse of addresses and blocks, resets and launches in any order, against a model that has no caches.

A launch that kept its kernel past a free would write to memory that is no longer its own.
"""

import struct
from itertools import count

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mlupool_proto.v1.pool_pb2 import CAUSE_FAULT
from tests.support.raw import A, Context, abs_launch, channel_to, region

QUEUE = 3
ADDRESSES = [A + (index << 30) for index in range(4)]
LENGTHS = [16, 1024, 1 << 18]
"""In floats. The last needs the runner."""

slots, ids, lengths = st.integers(0, 3), st.integers(1, 2), st.sampled_from(LENGTHS)
launches = st.tuples(st.just("launch"), ids, slots, slots)
steps = st.one_of(
    launches,
    launches,
    st.just(("again",)),
    st.just(("again",)),
    st.tuples(st.just("call"), ids, slots, slots),
    st.tuples(st.just("free"), slots),
    st.tuples(st.just("reallocate"), slots, lengths),
    st.tuples(st.just("swap"), slots, slots),
    st.tuples(st.just("prepare"), ids, lengths),
    st.sampled_from([("hold",), ("check",), ("new_queue",), ("reset",)]),
)


class Program:
    """Sends each step's commands with no ticket, as only those are cached, and keeps what they should have done."""

    def __init__(self, context):
        self.context, self.serials = context, count(1)
        self.reset()

    def reset(self):
        self.context.send(reset=True)
        self.memory, self.prepared, self.holds, self.history, self.has_fault = {}, {}, [], [], False
        self.send(create_queue={})
        for id in (1, 2):
            self.prepare(id, LENGTHS[id - 1])
        for slot in range(4):
            self.reallocate(slot, 1024)

    def send(self, times=1, **command):
        self.context.send(*[{"queue": QUEUE, **command}] * times)

    def prepare(self, id, length):
        self.send(forget=id)
        self.send(prepare={"id": id, "launch": abs_launch(A, A, length)})
        self.prepared[id] = length

    def free(self, slot):
        if self.memory.pop(slot, None) is not None:
            self.send(free=ADDRESSES[slot])

    def reallocate(self, slot, length):
        self.free(slot)
        self.send(allocate={"address": ADDRESSES[slot], "size": 4 * length})
        self.memory[slot] = np.empty(length, np.uint32)
        self.scribble(slot)

    def swap(self, *pair):
        """Blocks are reused last in, first out, so each address gets the other's block."""
        lengths = {slot: len(self.memory[slot]) for slot in pair if slot in self.memory}
        for slot in lengths:
            self.free(slot)
        for slot, length in lengths.items():
            self.reallocate(slot, length)

    def scribble(self, slot):
        value = 0x80 | next(self.serials) % 0x70
        self.send(fill={"address": ADDRESSES[slot], "size": self.memory[slot].nbytes, "value": value})
        self.memory[slot].view(np.uint8)[:] = value

    def launch(self, id, x, y):
        """Three times, after which the device has cached all that it can."""
        self.history.append((id, x, y))
        length = self.prepared[id]
        if x in self.memory:
            self.scribble(x)
        self.send(3, relaunch=struct.pack("<4Q", id, QUEUE, ADDRESSES[x], ADDRESSES[y]))
        if all(len(self.memory.get(slot, ())) >= length for slot in (x, y)):
            self.memory[y][:length] = self.memory[x][:length] & 0x7FFF_FFFF
        else:
            self.has_fault = True
            self.check()

    def again(self):
        for launch in self.history[-3:]:
            self.launch(*launch)

    def call(self, id, x, y):
        if x != y and len(self.memory.get(x, ())) >= (length := self.prepared[id]):
            for _ in range(3):
                self.free(y)
                self.send(call={"id": id, "operands": [{"address": ADDRESSES[slot]} for slot in (x, y)]})
                self.memory[y] = self.memory[x][:length] & 0x7FFF_FFFF

    def hold(self):
        """Later steps wait in a backlog, while `prepare` still takes effect on arrival."""
        self.holds.append(ticket := next(self.serials))
        self.send(hold={}, ticket=ticket)

    def new_queue(self):
        self.check()
        self.send(destroy_queue={})
        self.send(create_queue={})

    def check(self):
        while self.holds:
            self.send(release=self.holds.pop())
        assert self.context.ask(queue=QUEUE, mark={}).error.cause == (CAUSE_FAULT if self.has_fault else 0)
        if self.has_fault:
            self.reset()
        for slot, expected in self.memory.items():
            assert self.context.do(read=region(ADDRESSES[slot], expected.nbytes)).data == [expected.tobytes()]


@pytest.fixture(scope="module")
def context(server):
    with channel_to(server) as channel, Context(channel) as opened:
        yield opened


@example([("launch", 1, 0, 1), ("new_queue",), ("hold",), ("again",)])
@example([("launch", 2, 0, 1), ("hold",), ("again",), ("prepare", 2, 16), ("swap", 0, 1), ("again",)])
@settings(max_examples=150)
@given(st.lists(steps, min_size=10, max_size=40))
def test_a_launch_sees_only_the_memory_that_is_live_when_its_turn_comes(context, chosen):
    program = Program(context)
    for name, *arguments in chosen:
        getattr(program, name)(*arguments)
    program.check()
