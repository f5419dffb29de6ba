"""Connections come and go, from many threads, and leave nothing on either side."""

import re

from tests.support import programs
from tests.support.servers import Server, eventually

CHURN = """
    import gc, psutil
    from tests.support.servers import eventually

    gc.disable()  # What only the collector would free is as good as leaked in a quiet program.
    big = pattern(1 << 20).view(np.int32) >> 1

    def visit(number):
        pool = mlupool.connect()
        assert np.array_equal(pool.to_device(big + number).numpy(), big + number)
        if number % 2:
            pool.close()

    def churn():
        for local in "01":
            os.environ["MLUPOOL_LOCAL"] = local
            for _ in range(2):
                in_threads(visit, range(8))
        for _ in range(10):
            with held(ok(cnrt.cnrtQueueCreate())):
                upload(big)
                ok(cnrt.cnrtDeviceReset())

    def held_now():
        return threading.active_count(), psutil.Process().num_fds()

    ok(cnrt.cnrtGetDeviceCount())
    before = held_now()
    print("connected")
    input()
    churn()
    try:
        eventually(lambda: held_now() == before)
    finally:
        print(held_now() == before, before, held_now())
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


def test_a_program_that_is_short_of_descriptors_stays_on_grpc(server):
    source = """
        import resource
        first = mlupool.connect()  # gRPC keeps its own descriptors for as long as this is open.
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
            list(map(os.close, files[spare:]))
    """
    assert programs.run(source, **server.environment())[0] == list("34567")


def test_a_program_exits_though_a_thread_of_grpc_was_stopped_with_its_lock_held(server):
    source = """
        import gc
        from mlupool.transport.connection import Connection

        gc.disable()  # So that the closed connection is left for the collection at exit.
        connection = Connection()
        connection.close()
        lock = connection._stream._attachment._rpc._state.condition
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        holder = threading.Thread(target=lock.acquire)
        holder.start(), holder.join()
        del connection
        print("leaving")
    """
    with programs.started(source, **server.environment()) as program:
        assert programs.finish(program, 20) == (["leaving"], "")
