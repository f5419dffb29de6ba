"""Tensors of gigabytes cost each side no more than their own bytes."""

import re
from pathlib import Path

import psutil
import pytest

from mlupool import cnrt
from mlupool_proto.types.limits import MIB
from tests.support import programs
from tests.support.c_style import download, ok
from tests.support.servers import CARRIERS, Server, eventually, resident

pytestmark = pytest.mark.acceptance

GIB = 1024 * MIB
SIZE = 4 * GIB
EXTRA = 256 * MIB

# The host holds one copy at a time, in which every word is different.
PROGRAM = f"""
    pool, COUNT = mlupool.connect(), {SIZE // 4}
    pool.sync(), ok(cnrt.cnrtSyncDevice())
    print("connected")
    input()
    host = np.arange(COUNT, dtype=np.int32)
    if os.environ["API"] == "numpy":
        on_device = pool.to_device(host)
        del host
        host = on_device.numpy()
    else:
        pointer = upload(host)
        del host
        host = download(pointer, COUNT, np.int32)
    print(all((host[at : at + 2**20] == np.arange(at, at + 2**20)).all() for at in range(0, COUNT, 2**20)))
    input()
"""


def peak(process):
    """The most RAM that a process has had mapped."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@pytest.mark.parametrize("api", ["c", "numpy"])
@pytest.mark.parametrize("local", CARRIERS)
def test_4_gib_go_up_and_down(local, api):
    if psutil.virtual_memory().available < 2 * SIZE + GIB:
        pytest.skip("needs 9 GiB of RAM")
    with Server() as server, programs.started(PROGRAM, API=api, **server.environment(local)) as program:
        assert programs.next_line(program) == "connected"
        sides = {"client": [psutil.Process(program.pid)], "server": [server.front, server.device()]}
        before = {side: sum(map(resident, processes)) for side, processes in sides.items()}
        print(file=program.stdin, flush=True)
        assert programs.next_line(program) == "True"
        for side, processes in sides.items():
            extra = sum(map(peak, processes)) - before[side] - SIZE
            print(f"{side}: {extra / MIB:.0f} MiB extra")
            assert -EXTRA < extra < EXTRA


def test_unused_device_memory_costs_no_ram():
    with Server() as server, server.as_default():
        ok(cnrt.cnrtSyncDevice())
        before = resident(server.device())
        pointers = [ok(cnrt.cnrtMalloc(size)) for size in [77 * GIB] + [40 * MIB] * 50]
        assert server.device_ram() == 0 and resident(server.device()) < before + 8 * MIB

        ok(cnrt.cnrtMemset(middle := pointers[0] + 20 * GIB, 7, 64 * MIB))
        assert download(middle, 1, "u1") == 7
        assert 64 * MIB <= server.device_ram() <= 68 * MIB
        ok(cnrt.cnrtFree(pointers[0]))
        eventually(lambda: server.device_ram() == 0)
