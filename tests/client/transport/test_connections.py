"""Connections come and go, from many threads, and leave nothing on either side."""

import os
import re
import subprocess
import sys

import pytest

import mlupool
from mlupool.transport.grpc_attachment import GrpcAttachment
from tests.support import programs
from tests.support.relay import Network
from tests.support.servers import CARRIERS, Server, eventually

CHURN = """
    import gc, psutil
    from tests.support.servers import CARRIERS, eventually

    gc.disable()  # What only the collector would free is as good as leaked in a quiet program.
    big = pattern(1 << 20).view(np.int32) >> 1

    def visit(number):
        pool = mlupool.connect()
        assert np.array_equal(pool.to_device(big + number).numpy(), big + number)
        if number % 2:
            pool.close()

    def churn():
        for variables in CARRIERS.values():
            os.environ.update(variables)
            for _ in range(2):
                in_threads(visit, range(8))
        for _ in range(10):
            with held(ok(cnrt.cnrtQueueCreate())):
                upload(big)
                ok(cnrt.cnrtDeviceReset())

    def held_now():
        return threading.active_count(), psutil.Process().num_fds()

    def is_as_before():
        return all(now <= then for now, then in zip(held_now(), before))

    ok(cnrt.cnrtGetDeviceCount())
    eventually(lambda: threading.active_count() == 2)  # The context has left gRPC.
    before = held_now()
    print("connected")
    input()
    churn()
    try:
        eventually(is_as_before)
    finally:
        print(is_as_before(), before, held_now())
    input()
"""


def shared_files(process):
    """Those that belong to a context."""
    return [one.path for one in process.memory_maps(grouped=False) if re.search("lockers|staging", one.path)]


def test_no_descriptor_thread_or_mapping_is_left():
    with Server() as server, programs.started(CHURN, **server.environment()) as client:
        assert programs.next_line(client) == "connected"
        eventually(lambda: any("mlupool-device" in one.path for one in server.device().memory_maps()), 60)
        # An event loop opens a few descriptors of its own on first use.
        most = {process: process.num_fds() + 4 for process in (server.front, server.device())}
        print(file=client.stdin, flush=True)
        assert programs.next_line(client).startswith("True")
        eventually(lambda: all(process.num_fds() <= count for process, count in most.items()))
        eventually(lambda: list(map(shared_files, most)) == [[], []])
        assert server.complaints() == []


def test_a_program_that_is_short_of_descriptors_still_connects(server):
    source = """
        import resource
        from tests.support.servers import eventually

        first = mlupool.connect()
        eventually(lambda: threading.active_count() == 3)  # gRPC has stopped, and would abort if it started now.
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        for spare in range(3, 8):
            files = []
            try:
                while True:
                    files.append(os.open(os.devnull, os.O_RDONLY))
            except OSError:
                list(map(os.close, files[:spare]))
            with mlupool.connect() as pool:
                print(pool.to_device([spare]).numpy()[0])
            eventually(lambda: threading.active_count() == 3)
            list(map(os.close, files[spare:]))
    """
    assert programs.run(source, **server.environment())[0] == list("34567")


def test_a_context_resumes_on_a_server_whose_welcome_does_not_number_its_responses(server, monkeypatch):
    """As that of version 0.1.0 does not."""

    def await_welcome(self, seconds, real=GrpcAttachment._await_welcome):
        (welcome := real(self, seconds)).ClearField("sent")
        return welcome

    monkeypatch.setattr(GrpcAttachment, "_await_welcome", await_welcome)
    with (
        Network(server) as network,
        server.as_default("grpc", through=network),
        mlupool.connect(device=0) as pool,
    ):
        kept = pool.to_device([7])
        for _ in range(3):
            assert kept.numpy().tolist() == [7]
            network.cut()


def test_a_program_exits_though_a_thread_of_grpc_was_stopped_with_its_lock_held(server):
    source = """
        import gc
        from mlupool.transport import grpc_attachment

        gc.disable()  # So that the RPC, in a cycle, is left for the collection at exit.
        with mlupool.connect():
            cycle = list(grpc_attachment._rpcs)
            cycle.append(cycle)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        holder = threading.Thread(target=cycle[0]._state.condition.acquire)
        holder.start(), holder.join()
        del cycle
        print("leaving")
    """
    with programs.started(source, **server.environment("grpc")) as program:
        assert programs.finish(program, 20) == (["leaving"], "")


@pytest.mark.parametrize("carrier", CARRIERS)
def test_the_collector_may_close_a_pool_on_any_thread(server, carrier):
    """Every thread of the client and of gRPC collects at each call that it makes."""
    source = """
        import gc, weakref
        from mlupool import admin
        from mlupool.transport.channels import Target
        from tests.support.servers import eventually

        def collect(*_):
            if dropped:
                gc.collect(0)

        gc.disable()
        threading.setprofile(collect)
        dropped, closed = False, set()
        busy = mlupool.connect()
        for _ in range(5):
            cycle = [pool := mlupool.connect(), pool.to_device([1])]
            cycle.append(cycle)
            closed.add(pool._memory.welcome.context)
            alive = weakref.ref(pool._memory)
            pool.ops.abs(cycle[1])
            del cycle, pool
            dropped = True
            eventually(lambda: busy.ops.abs([-1]) == 1 and not alive())
            dropped = False
        threading.setprofile(None)
        eventually(lambda: closed.isdisjoint(one.id for one in admin.status(Target.from_environment()).contexts))
        cycle = [[]]
        cycle.append(cycle)
        del cycle
        print(gc.collect() > 0)
    """
    lines, errors = programs.run(source, **server.environment(carrier))
    assert lines == ["True"] and not programs.complaints(errors)


@pytest.mark.parametrize("first", ["gevent.monkey", "mlupool"])
@pytest.mark.parametrize("carrier", CARRIERS)
def test_greenlets_work_whether_gevent_patches_before_the_import_or_after(server, carrier, first):
    source = f"""if True:
        import {first}, gevent.monkey
        gevent.monkey.patch_all()
        import mlupool, numpy as np

        def work(number):
            with mlupool.connect() as own:
                big = np.full(1 << 21, number, np.int32)
                return sum(int(pool.to_device(big).numpy()[-1] + pool.ops.abs([-1])[0]) for pool in (own, shared))

        shared = mlupool.connect()
        print(*(one.get() for one in [gevent.spawn(work, number) for number in range(4)]))
    """
    environment = {**os.environ, **server.environment(carrier)}
    output = subprocess.check_output([sys.executable, "-c", source], env=environment, timeout=60, text=True)
    assert output == "2 4 6 8\n"
