"""How much more RAM the server's processes can take before Linux's OOM killer acts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Bound(NamedTuple):
    """One limit on RAM, in bytes: that of the host itself, or of a cgroup that holds this process."""

    total: int
    free: int
    """Includes the page cache, which Linux can drop, and excludes swap."""


class Headroom:
    def __init__(self, proc: Path = Path("/proc")) -> None:
        self._meminfo = proc / "meminfo"
        self._cgroups: list[Path] = []
        with suppress(OSError):
            self._cgroups += _memory_cgroups(proc / "self")

    def bounds(self) -> list[Bound]:
        meminfo = self._meminfo.read_text()
        found = [Bound(_figure(meminfo, "MemTotal:") << 10, _figure(meminfo, "MemAvailable:") << 10)]
        for folder in self._cgroups:
            with suppress(OSError):  # The memory controller is off at this level.
                found += _bounds_of(folder, found[0].total)
        return found


def _memory_cgroups(process: Path) -> Iterator[Path]:
    """The folders of the process's cgroup and of those above it."""
    lines = [line.split(":", 2) for line in (process / "cgroup").read_text().splitlines()]
    paths = {
        controller: Path(path) for _, controllers, path in lines for controller in controllers.split(",")
    }
    for mount in (process / "mountinfo").read_text().splitlines():
        fields = [re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), one) for one in mount.split(" ")]
        root, point, kind, options = *fields[3:5], fields[-3], fields[-1].split(",")
        if kind == "cgroup2" or (kind == "cgroup" and "memory" in options):
            path = paths.get("" if kind == "cgroup2" else "memory")
            if path and path.is_relative_to(root):
                inner = path.relative_to(root)
                yield from (point / level for level in (inner, *inner.parents))


def _bounds_of(folder: Path, host_total: int) -> Iterator[Bound]:
    if (folder / "memory.max").exists():
        limits = [(folder / name).read_text().strip() for name in ("memory.max", "memory.high")]
        limit = min((int(one) for one in limits if one != "max"), default=host_total)
        usage, prefix = "memory.current", ""
    else:  # cgroup v1, where this figure also covers the levels that a container cannot see.
        limit = _figure((folder / "memory.stat").read_text(), "hierarchical_memory_limit", host_total)
        usage, prefix = "memory.usage_in_bytes", "total_"
    if limit < host_total:
        stat = (folder / "memory.stat").read_text()
        cached = _figure(stat, f"{prefix}inactive_file") + _figure(stat, f"{prefix}active_file")
        yield Bound(limit, limit - int((folder / usage).read_text()) + cached)


def _figure(text: str, name: str, default: int = 0) -> int:
    found = re.search(rf"^{name} +(\d+)", text, re.MULTILINE)
    return int(found[1]) if found else default
