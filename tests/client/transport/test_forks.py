"""A forked child works or gets a clear error, and its parent carries on."""

import pytest

from tests.support import programs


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


@pytest.mark.parametrize("way", ["embedded", "grpc"])
def test_a_child_of_a_busy_program_gets_an_error_from_every_call(server, way):
    source = """
        import logging, warnings

        warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, of a fork beside threads.
        logging.getLogger("mlupool").setLevel("CRITICAL")
        big = pattern(1 << 22).view(np.int32) >> 1
        pool, (handle, queue), x = mlupool.connect(), handle_and_queue(), tensor(np.int32([-1]))
        kept, stop = pool.to_device(big), threading.Event()

        def work():
            ok(mluop.mluOpAbs(handle, *x, *x))
            ok(cnrt.cnrtQueueSync(queue))
            assert np.array_equal(pool.to_device(big).numpy(), big) and pool.ops.abs([-1]) == 1

        def keep_busy():
            while not stop.is_set():
                work()

        def child():
            uses = kept.numpy, pool.sync, lambda: pool.to_device(big), lambda: pool.ops.abs([-1])
            for call in (mlupool.connect, *uses):
                try:
                    call()
                    sys.exit("a call worked")
                except mlupool.Unavailable as error:
                    assert "'spawn'" in error.reason
            fails(mluop.mluOpAbs(handle, *x, *x), mluop.MLUOP_STATUS_NOT_INITIALIZED, "was forked")
            fails(mluop.mluOpCreate(), mluop.MLUOP_STATUS_NOT_INITIALIZED, "was forked")
            fails(cnrt.cnrtQueueSync(queue), cnrt.cnrtErrorNoDevice, "was forked")
            fails(cnrt.cnrtDeviceReset(), cnrt.cnrtErrorNoDevice, "was forked")
            pool.close()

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
    lines, errors = programs.run(source, **({} if way == "embedded" else server.environment("direct")))
    assert lines == ["0"] * 5 + ["True"] and not programs.complaints(errors), errors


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
