"""The host's free memory, from files laid out as the kernel lays them out."""

import pytest

from mlupool_devices.memory.headroom import Bound, Headroom

HOST = Bound(8_192_000, 4_096_000)


def bounds(folder, memberships, mounts, files):
    mounts = [f"30 20 0:26 {mount}".replace("TOP", str(folder)) for mount in mounts]
    files = {
        "proc/meminfo": "MemTotal:   8000 kB\nMemFree:   100 kB\nMemAvailable:   4000 kB\n",
        "proc/self/cgroup": "\n".join(memberships),
        "proc/self/mountinfo": "\n".join(["20 1 8:1 / / rw - ext4 /dev/sda1 rw", *mounts]),
        **files,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    return Headroom(folder / "proc").bounds()


def version_2(folder, most, high, current):
    stat = "anon 1\nfile 5000\nshmem 4970\ninactive_file 10\nactive_file 20"
    files = {"memory.max": most, "memory.high": high, "memory.current": current, "memory.stat": stat}
    return {f"{folder}/{name}": value for name, value in files.items()}


def test_every_level_of_a_version_2_tree_counts(tmp_path):
    files = {
        **version_2("c g/a", 9000, "max", 8000),
        **version_2("c g/a/b", "max", "max", 7000),
        **version_2("c g/a/b/c", 20_000, 15_000, 6000),
        "c g/a/b/c/d/cgroup.procs": 1,
    }
    found = bounds(tmp_path, ["0::/a/b/c/d"], [r"/ TOP/c\040g rw shared:4 - cgroup2 cgroup2 rw"], files)
    assert found == [HOST, Bound(15_000, 9030), Bound(9000, 1030)]


@pytest.mark.parametrize(("limit", "expected"), [(9000, [Bound(9000, 3030)]), (2**63 - 4096, [])])
def test_a_container_sees_its_version_1_group_at_the_top_of_the_mount(tmp_path, limit, expected):
    stat = f"inactive_file 1\nhierarchical_memory_limit {limit}\ntotal_inactive_file 10\ntotal_active_file 20"
    memberships = ["4:memory:/docker/1", "1:cpu,cpuacct:/docker/1", "0::/"]
    mounts = [
        "/docker/1 TOP/cpu ro - cgroup cgroup rw,cpu,cpuacct",
        "/docker/1 TOP/memory ro - cgroup cgroup rw,memory",
        "/ TOP/unified rw - cgroup2 cgroup2 rw",
    ]
    files = {"memory/memory.stat": stat, "memory/memory.usage_in_bytes": 6000}
    assert bounds(tmp_path, memberships, mounts, files) == [HOST, *expected]
