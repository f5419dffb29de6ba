"""What something costs a server's front."""

import re
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from mlupool_proto.types.limits import KIB


@contextmanager
def cost_to(process):
    """After the block, `seconds` is the main thread's CPU time, and `memory` how far the RAM rose at most."""
    folder, cost = Path(f"/proc/{process.pid}"), SimpleNamespace()

    def peak():
        return KIB * int(re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1])

    def seconds():
        return int((folder / "schedstat").read_text().split()[0]) / 1e9

    (folder / "clear_refs").write_text("5")  # The peak starts again from the present size.
    memory, started = peak(), seconds()
    yield cost
    cost.memory, cost.seconds = peak() - memory, seconds() - started


def staging_buffers(server):
    """The bytes of each that are in RAM, by its inode."""
    found = {}
    for link in Path(f"/proc/{server.front.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if "mlupool-staging" in link.readlink().name:
                status = link.stat()
                found[status.st_ino] = 512 * status.st_blocks
    return found


def staged_bytes(server):
    return sum(staging_buffers(server).values())
