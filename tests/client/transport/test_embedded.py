"""The private server of a program that names no address."""

import os
import signal

import psutil
import pytest

from tests.support import programs
from tests.support.servers import eventually, is_gone

BUSY = """
    from tests.support.long_kernels import start_endless
    upload(pattern(1 << 22))
    result = start_endless(pool := mlupool.connect())
    print("started")
    exec(input())
"""


def family_of(program):
    return psutil.Process(program.pid).children(recursive=True)


@pytest.mark.parametrize(
    ("ending", "status"), [("pass", 0), ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL)]
)
def test_it_leaves_nothing_behind_and_prints_nothing(tmp_path, ending, status):
    with programs.started(BUSY, TMPDIR=str(tmp_path)) as program:
        assert programs.next_line(program) == "started"
        family = family_of(program)
        assert len(family) == 4  # The front, the device, the runners' fork server and a runner.
        assert not list(tmp_path.iterdir())
        for process in family:
            shared = [one.path for one in process.memory_maps(grouped=False) if one.perms.endswith("s")]
            assert not [path for path in shared if path.startswith(("/dev/shm", "/SYSV"))]
            assert not process.net_connections("inet")
        print(ending, file=program.stdin, flush=True)
        assert program.wait(30) == status
        eventually(lambda: all(map(is_gone, family)), 10 if status else 0)
        assert programs.complaints(program.stderr.read()) == [] and not list(tmp_path.iterdir())


def test_a_program_that_is_killed_while_its_server_starts(tmp_path):
    with programs.started("mlupool.connect()", TMPDIR=str(tmp_path)) as program:
        eventually(lambda: family_of(program), 30)
        program.kill()
        assert program.stderr.read() == ""  # It ends with the last process that could write to it.
        assert not list(tmp_path.iterdir())


def test_one_server_starts_for_all_threads_survives_ctrl_c_and_is_replaced_if_it_dies():
    source = """
        import psutil, time
        from contextlib import suppress
        from mlupool.transport import embedded
        from tests.support.servers import eventually

        def ctrl_c():
            eventually(lambda: embedded._server, 60)
            os.killpg(0, signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            threading.Thread(target=ctrl_c).start()
            mlupool.connect()
            time.sleep(30)  # In case the server won the race.
        kept = in_threads(lambda n: (mlupool.connect().to_device([n]), upload(np.int32(n))), range(8))
        with suppress(KeyboardInterrupt):
            ctrl_c()
        print(*[array.numpy()[0] + download(pointer, (), np.int32) for array, pointer in kept])

        (server,) = psutil.Process().children()
        server.kill()
        eventually(lambda: cnrt.cnrtGetDeviceCount()[0] == cnrt.cnrtErrorNoDevice)
        ok(cnrt.cnrtDeviceReset())
        print(download(upload(np.int32(1)), (), np.int32), mlupool.connect().to_device(2).numpy())
    """
    lines, errors = programs.run(source)
    assert lines == ["0 2 4 6 8 10 12 14", "1 2"]
    assert [line.partition(":")[0] for line in errors.splitlines()] == ["cnrtGetDeviceCount"]


def test_a_server_that_cannot_start_is_an_error():
    source = "fails(cnrt.cnrtMalloc(4), cnrt.cnrtErrorNoDevice, 'did not start .*MLUPOOL_MODEL=MLU1')"
    assert "'MLU1' is none of" in programs.run(source, MLUPOOL_MODEL="MLU1")[1]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_no_other_user_can_reach_it():
    owner = """
        from mlupool.transport import embedded
        print(embedded.address())
        input()
    """
    guest = """
        import socket
        from types import SimpleNamespace
        from contextlib import suppress
        from tests.support import raw

        address = os.environ["MLUPOOL_ADDRESS"]
        with raw.channel_to(SimpleNamespace(address=address)) as channel, raw.Context(channel) as context:
            for user in (0, 65534):
                os.setuid(user)
                try:
                    with mlupool.connect(address):
                        print("attached")
                except mlupool.Unavailable as error:
                    print("Permission denied" in error.reason)
                granted = b""
                with suppress(ConnectionError), raw.claim(context.welcome, context.welcome.secret) as claim:
                    granted = claim.recv(1)
                print(granted)
    """
    with programs.started(owner) as program:
        lines, _ = programs.run(guest, MLUPOOL_ADDRESS=programs.next_line(program))
    assert lines == ["attached", r"b'\x00'", "True", "b''"]


def test_only_a_compiling_run_says_that_it_is_compiling(tmp_path):
    source = """
        pool = mlupool.connect()
        for _ in range(2):
            print(pool.ops.box_iou_rotated(box := np.float32([[0, 0, 2, 2, 0]]), box))
    """
    first, second = (programs.run(source, MLUPOOL_CACHE=str(tmp_path)) for _ in range(2))
    notice = "mlupool: compiling the kernels of mluOpBoxIouRotated; later runs will find them cached\n"
    assert first == (["[[1.]]"] * 2, notice) and second == (first[0], "")
