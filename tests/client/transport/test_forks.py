"""A forked child works or gets a clear error, and its parent carries on."""

import pytest

from tests.support import programs
from tests.support.tenants import Authority, Configured, token_of


@pytest.fixture
def with_tls(tmp_path):
    """The environment of a client whose server wants TLS and a token."""
    authority = Authority(tmp_path)
    with Configured(tenants={"a": {}}, tls=authority.issue("127.0.0.1")) as server:
        identity = {"MLUPOOL_TOKEN": token_of("a"), "MLUPOOL_CA": str(authority.file)}
        yield server.environment("direct") | identity


def test_a_child_of_a_program_that_has_made_no_call_works(server):
    source = """
        import multiprocessing

        def absolute(number):
            return int(mlupool.connect().ops.abs([number])[0] + download(upload(np.int32(10)), (), np.int32))

        describe([1])
        with multiprocessing.get_context("fork").Pool(2) as workers:
            print(*workers.map(absolute, [-1, -2]), absolute(-3))
    """
    lines, errors = programs.run(source, **server.environment())
    assert lines == ["11 12 13"] and not programs.complaints(errors)


@pytest.mark.parametrize("way", ["embedded", "local", "direct"])
def test_a_child_of_a_busy_program_works_and_is_refused_its_parents_things(server, way):
    source = """
        import logging, warnings

        warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, of a fork beside threads.
        logging.getLogger("mlupool").setLevel("CRITICAL")
        big = pattern(1 << 22).view(np.int32) >> 1
        pool, (handle, queue), x = mlupool.connect(), handle_and_queue(), tensor(np.int32([-1]))
        kept, stop = pool.to_device(big), threading.Event()

        def work(pool=pool, handle=handle, queue=queue, x=x):
            ok(mluop.mluOpAbs(handle, *x, *x))
            ok(cnrt.cnrtQueueSync(queue))
            assert np.array_equal(pool.to_device(big).numpy(), big) and pool.ops.abs([-1]) == 1

        def keep_busy():
            while not stop.is_set():
                work()

        def child():
            for call in kept.numpy, pool.sync, lambda: pool.to_device(big), lambda: pool.ops.abs([-1]):
                try:
                    call()
                    sys.exit("a call worked")
                except mlupool.Unavailable as error:
                    assert "belongs to its parent's context" in error.reason
            fails(mluop.mluOpAbs(handle, *x, *x), mluop.MLUOP_STATUS_NOT_INITIALIZED, "was forked")
            fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorNoDevice, "was forked")
            pool.close()
            work(mlupool.connect(), *handle_and_queue(), tensor(np.int32([-1])))
            ok(cnrt.cnrtDeviceReset())

        work()
        (worker := threading.Thread(target=keep_busy)).start()
        for busy in (True, True, True, False, False):
            if not busy:
                stop.set()
                worker.join()
            if not (pid := os.fork()):
                signal.alarm(30)
                child()
                sys.exit()  # Runs the exit handlers and destructors, which must leave the parent's things alone.
            print(os.waitpid(pid, 0)[1])
        work()
        print(np.array_equal(kept.numpy(), big))
    """
    lines, errors = programs.run(source, **({} if way == "embedded" else server.environment(way)))
    assert lines == ["0"] * 5 + ["True"] and not programs.complaints(errors), errors


def test_workers_forked_right_after_the_first_call_work_with_a_token_and_tls(with_tls):
    """As in a DataLoader, or in gunicorn with `preload_app`. Each worker also forks in its turn."""
    source = """
        import multiprocessing, warnings

        def absolute(number, depth=1):
            result = int(mlupool.connect().ops.abs([number])[0])
            if depth and not (pid := os.fork()):
                os._exit(absolute(number, 0))
            return result + (os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) if depth else 0)

        warnings.simplefilter("ignore", DeprecationWarning)
        pool = mlupool.connect()
        with multiprocessing.get_context("fork").Pool(2) as workers:
            print(*workers.map(absolute, [-1, -2, -3]), pool.ops.abs([-4])[0])
    """
    assert programs.run(source, **with_tls)[0] == ["2 4 6 4"]


@pytest.mark.parametrize(
    ("step", "ending"),
    [
        ("pass", "move grpc"),
        ("pool.close()", "move grpc batches direct"),
        ("pool.close(); fork_barrier.wait(); admin.status(Target.from_environment())", ""),
    ],
)
def test_a_fork_waits_for_threads_that_are_ending(with_tls, step, ending):
    """A child would inherit the locks that those hold in OpenSSL and gRPC."""
    source = f"""
        import contextlib, pathlib, warnings
        from mlupool import admin
        from mlupool.transport import fork_barrier
        from mlupool.transport.channels import Target

        def lingering(ids):
            for task in pathlib.Path("/proc/self/task").iterdir():
                with contextlib.suppress(OSError):
                    if int(task.name) in ids or (task / "comm").read_text() == "event_engine\\n":
                        yield task.name

        warnings.simplefilter("ignore", DeprecationWarning)
        fork_barrier._WAIT_SECONDS = fork_barrier._GRPC_SHUTDOWN_SECONDS = 30  # For a busy machine.
        names = ["mlupool-" + name for name in {ending.split()}]
        for _ in range(20):
            pool = mlupool.connect()
            ids = [one.native_id for one in threading.enumerate() if one.name in names]
            {step}
            if not (pid := os.fork()):
                os._exit(0)
            print(*lingering(ids), os.waitpid(pid, 0)[1])
            pool.close()
    """
    assert programs.run(source, **with_tls) == (["0"] * 20, "")


def test_a_thread_that_stays_busy_holds_up_only_one_fork():
    source = """
        from mlupool.transport import fork_barrier

        checks, done = [], threading.Event()
        fork_barrier._WAIT_SECONDS = 0.05
        fork_barrier.start_thread(done.wait, name="stuck", is_busy=lambda: checks.append(1) or True)
        for _ in range(2):
            checks.clear()
            if not os.fork():
                os._exit(0)
            print(bool(checks))
    """
    assert programs.run(source)[0] == ["True", "False"]


@pytest.mark.parametrize("carrier", ["direct", "grpc"])
def test_a_child_with_no_direct_socket_gets_an_error(carrier):
    source = """
        mlupool.connect().close()
        if not (pid := os.fork()):
            try:
                mlupool.connect()
            except mlupool.Unavailable as error:
                print(error.reason)
            os._exit(0)
        os.waitpid(pid, 0)
        print(mlupool.connect().ops.abs([-1])[0])
    """
    with Configured(direct=carrier == "grpc") as server:
        (reason, parents), _ = programs.run(source, **server.environment(carrier))
    assert "needs a direct socket" in reason and "'spawn'" in reason and parents == "1"


def test_a_child_does_not_wait_for_a_lock_to_destroy_another_threads_queue(server):
    source = """
        import warnings
        from mlupool.runtime.context import current_device

        warnings.simplefilter("ignore", DeprecationWarning)
        holding, done = threading.Event(), threading.Event()

        def hold():
            ok(cnrt.cnrtQueueSync(cnrt.cnrtQueuePerThread))
            with current_device().lock:
                holding.set(), done.wait()

        threading.Thread(target=hold).start()
        holding.wait()
        if not (pid := os.fork()):
            os._exit(0)
        signal.alarm(30)
        print(os.waitpid(pid, 0)[1])
        done.set()
    """
    assert programs.run(source, **server.environment())[0] == ["0"]


def test_the_children_of_other_users_of_grpc_work(server):
    source = """
        import grpc

        def check():
            with grpc.insecure_channel(os.environ["MLUPOOL_ADDRESS"]) as channel:
                return channel.unary_unary("/grpc.health.v1.Health/Check")(b"", timeout=20)

        kept = grpc.insecure_channel(os.environ["MLUPOOL_ADDRESS"])
        serving = check()
        if not (pid := os.fork()):
            signal.alarm(30)
            os._exit(check() != serving)
        print(os.waitpid(pid, 0)[1], os.getenv("GRPC_ENABLE_FORK_SUPPORT"))
    """
    assert programs.run(source, **server.environment())[0] == ["0 None"]


def test_a_child_does_not_keep_the_embedded_server_alive():
    source = """
        import psutil
        from tests.support.servers import eventually, is_gone

        mlupool.connect().sync()
        family = psutil.Process().children(recursive=True)
        if os.fork():
            os._exit(0)
        print(len(family), eventually(lambda: all(map(is_gone, family))))
    """
    assert programs.run(source)[0] == ["2 True"]
