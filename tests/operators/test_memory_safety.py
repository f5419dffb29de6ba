"""No data, setting or shape makes a kernel leave its tensors, and no result shows what memory held before."""

import mmap
import os
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np
import pytest
from platformdirs import user_cache_path

import mlupool
from mlupool_devices.launching import float_status
from mlupool_devices.launching.calls import cut
from mlupool_devices.launching.signatures import Signature
from mlupool_proto.declare import Ints
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.types.errors import Fault
from mlupool_proto.v1.pool_pb2 import Result
from tests.operators import table
from tests.operators.table import assert_identical, both_sizes, every_operator, run, samples, with_inputs
from tests.support.servers import Server

WILD_FLOATS = [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e19, 2.0**31, -1e9, 65504, 1e-45, 0, -0.0, -1, 1]
WILD_INTS = [-(2**31), -65536, -2, -1, 0, 1, 2, 3, 5, 64, 65536, 2**31 - 1]
WILD_SETTINGS = {"float": WILD_FLOATS, "bool": [False, True], "str": ["", "?", "\0", "x" * 999]}
ROUNDS = 60
AFFORDABLE = 1e8
GUARD = 256


@pytest.fixture(scope="module")
def bounds_checked():
    """A pool on which an index out of bounds is an internal error. Such kernels need a cache of their own."""
    cache = Path(os.getenv("MLUPOOL_CACHE") or user_cache_path("mlupool"), "bounds-checked")
    environment = {"NUMBA_BOUNDSCHECK": "1", "MLUPOOL_CACHE": str(cache)}
    with Server("--time-limit", "20", env=environment) as server, mlupool.connect(server.address) as pool:
        yield pool


def survives(pool, name, call):
    """Fails unless the call ends in a result or a clear error, and tells whether it was a result."""
    try:
        launch = table.checked(name, call)
        size = sum(spec.bytes for spec in Signature(launch).specs.values())
        if size + (0 if launch.idle else Expression(launch.flops)(vars(launch))) > AFFORDABLE:
            return False  # It asks for that much in so many words.
        run(pool, name, call)
    except (mlupool.Refused, mlupool.Fault) as error:
        for symptom in ("internal error", "kernel's process", "time limit"):
            assert symptom not in error.reason, call
        return False
    return True


@np.errstate(over="ignore")
def corrupted(array, random):
    wild = np.array(WILD_FLOATS if array.dtype.kind in "fc" else WILD_INTS).astype(array.dtype)
    share = random.choice([0, 0, 1 / array.size, 0.1, 1])
    palette = random.choice(wild, random.integers(1, 4))
    return np.where(random.random(array.shape) < share, random.choice(palette, array.shape), array)


@every_operator
def test_wild_data(bounds_checked, random, name):
    for call in samples(name):
        wild_calls = [with_inputs(name, call, lambda array: corrupted(array, random)) for _ in range(ROUNDS)]
        assert sum(survives(bounds_checked, name, wild) for wild in wild_calls) >= ROUNDS / 10


@every_operator
def test_odd_settings(bounds_checked, name):
    for call in samples(name):
        assert survives(bounds_checked, name, call)
        for setting in table.form_of(name).settings:
            values = WILD_SETTINGS.get(setting.type.python, WILD_INTS)
            if isinstance(setting, Ints) and isinstance(given := call.get(setting.name), list):
                values = [*values, *([value, *given[1:]] for value in values)]
            for value in values:
                survives(bounds_checked, name, {**call, setting.name: value})


@every_operator
@pytest.mark.parametrize("extent", [0, 1])
def test_least_shapes(bounds_checked, name, extent):
    """Cuts all the axes of one length together, so that those which must agree still do."""

    def cut(call, length):
        return with_inputs(
            name, call, lambda a: a[tuple(slice(extent if n == length else n) for n in a.shape)]
        )

    for call in samples(name):
        assert survives(bounds_checked, name, call)
        for length in {length for array in table.inputs_of(name, call).values() for length in array.shape}:
            survives(bounds_checked, name, cut(call, length))


@every_operator
@both_sizes
def test_large_or_small_stays_in_bounds(pool, bounds_checked, name, large):
    for call in samples(name, large):
        assert_identical(run(bounds_checked, name, call), run(pool, name, call))


def run_in_memory_full_of(byte, kernel_module, name, call, *, used):
    """Runs the kernel here, with guard bytes around each tensor, and checks that only outputs changed.

    A `used` kernel was bound to other data and has run on that, as one that is kept for repeats.
    """
    signature = Signature(table.checked(name, call))
    specs, inputs = signature.specs, table.inputs_of(name, call)
    *starts, end = accumulate(
        (spec.bytes + -spec.bytes % GUARD + GUARD for spec in specs.values()), initial=GUARD
    )
    offsets, mapping = dict(zip(specs, starts, strict=True)), mmap.mmap(-1, end)
    memory, read_only = np.frombuffer(mapping, np.uint8), np.ones(end, bool)
    memory[:] = byte
    for key, spec in specs.items():
        place = slice(offsets[key], offsets[key] + spec.bytes)
        if key in inputs:
            mapping[place] = inputs[key].tobytes()
        elif key in signature.call.outputs:
            read_only[place] = False
            memory[place] = 0 if signature.call.outputs[key].partial else byte
    before = memory.copy()

    for module in signature.modules:
        kernel_module(module)
    for key in specs.keys() & inputs if used else ():
        mapping[offsets[key] : offsets[key] + specs[key].bytes] = np.roll(inputs[key], 1).tobytes()
    with np.errstate(all="ignore"):
        kernel = float_status.bind(signature.call, mapping, starts, float_status.FloatStatus())
        if used:
            with suppress(Fault):
                kernel()
            memory[:] = before
        count = kernel()
    assert (memory == before)[read_only].all(), "an input or a guard byte changed"
    results = {}
    for output in signature.plan.returned:
        size = output.spec.bytes
        if output.valid:
            list(cut(signature, output, mapping, starts, count, result := Result()))
            size = size // max(output.spec.dims[output.axis], 1) * result.counts[0]
        results[output.name] = mapping[offsets[output.name] :][:size]
    return results


@every_operator
@both_sizes
def test_old_contents_do_not_show(kernel_module, name, large):
    for call in samples(name, large):
        first = run_in_memory_full_of(0x3C, kernel_module, name, call, used=False)
        second = run_in_memory_full_of(0xFF, kernel_module, name, call, used=True)
        assert [key for key in first if first[key] != second[key]] == []
