"""Every operator gives the same statuses and bytes through every interface, with the launch caches on and off."""

from unittest import mock

import numpy as np
import pytest

import mlupool
from benchmarks.stretching import SMALL, Job, sized
from mlupool import cnrt
from mlupool.launching import prepared
from mlupool.tools.load.sessions.one_shots import encode
from mlupool_proto.declare.libraries import MLUOP
from mlupool_proto.libraries import catalog
from mlupool_proto.types.limits import MIB
from tests.operators.table import every_operator, form_of
from tests.support.c_style import download, ok
from tests.support.callers import Caller, Python, method, run_arguments, status_in
from tests.support.commands import invoke
from tests.support.raw import channel_to
from tests.support.servers import Server, disconnect_runtime

# A launch travels whole, is then prepared, is then found by its bytes, and at last skips resolving its pointers.
ROUNDS = 5


@pytest.fixture(scope="module")
def servers():
    with Server("--threads", "2") as on, Server("--threads", "2", env={"MLUPOOL_LAUNCH_CACHES": "0"}) as off:
        yield on, off


def on_arrays(jobs, place):
    """Ends with a call that has one axis too many, which most operators refuse."""
    with mlupool.connect() as pool:
        place = pool.to_device if place == "device" else np.asarray
        calls = [method(pool, job, place) for job in jobs] * ROUNDS
        for call in [*calls, method(pool, jobs[0], lambda array: place(array[None]))]:
            try:
                results = form_of(jobs[0].operator.full_name).name_results(call())
                yield {key: (array.shape, np.asarray(array).tobytes()) for key, array in results.items()}
            except mlupool.Error as error:
                yield error.status, error.reason


def on_pointers(jobs, api):
    """Ends with a launch on memory that was freed, which a stale binding would let through."""
    caller = Caller(api)
    scopes = [caller.place(job) for job in jobs]
    launches = [caller.calls(job, scope) for job, scope in zip(jobs, scopes, strict=True)]
    call = jobs[0].call
    for scope, steps in [*zip(scopes, launches, strict=True)] * ROUNDS:
        yield [status_of(step) for step in steps]
        for name in call.outputs.keys() & call.specs.keys():
            pointer = scope[f"{call.tensors[name].pointer}_ptr"]
            yield name, download(pointer, call.specs[name].bytes, np.uint8).tobytes()
    ok(api.cnrtFree(scopes[0][f"{call.tensors[next(iter(call.specs))].pointer}_ptr"]))
    statuses = [status_of(step) for step in launches[0]]
    assert any(statuses), "a launch used memory that was freed"
    yield statuses
    cnrt.cnrtGetLastError()
    disconnect_runtime()


def status_of(step):
    try:
        return status_in(step())
    except mlupool.Error as error:
        return int(error.status)


def in_one_shots(jobs, server):
    with channel_to(server) as channel:
        for path, request, _ in [encode(job.example, job.arrays) for job in jobs] * 2:
            yield channel.unary_unary(path)(request)


def on_the_command_line(job, folder):
    result = invoke(*run_arguments(job, folder))
    yield result.exit_code
    with np.load(folder / "out.npz") as saved:
        yield {key: array.tobytes() for key, array in saved.items()}


def transcript(server, jobs, libraries, folder):
    with server.as_default():
        found = {
            "host arrays": [*on_arrays(jobs, "host")],
            "device arrays": [*on_arrays(jobs, "device")],
            "C-style Python": [*on_pointers(jobs, Python())],
            "one-shot calls": [*in_one_shots(jobs, server)],
            "mlupool run": [*on_the_command_line(jobs[0], folder)],
        }
        if jobs[0].operator.library.name == MLUOP:
            found["C"] = [*on_pointers(jobs, libraries)]
    return found


@every_operator
@pytest.mark.parametrize("size", [SMALL // 4, 3 * MIB // 2], ids=["in the device", "in the runner"])
def test_caches_change_nothing(servers, libraries, tmp_path, name, size):
    first = sized(catalog.find(name), size, seed=0)
    jobs = first, Job(first.operator, first.changes, seed=1)  # The same shapes, with other data.
    cached = transcript(servers[0], jobs, libraries, tmp_path)
    with mock.patch.object(prepared, "CACHE_CAPACITY", 0):
        uncached = transcript(servers[1], jobs, libraries, tmp_path)
    assert isinstance(cached["host arrays"][0], dict), "the operator did not run"
    assert [way for way in cached if cached[way] != uncached[way]] == []
