"""Ten minutes of 200 contexts and random faults: no wrong result, and nothing grows."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil
import pytest

from mlupool_proto.types.limits import MIB
from tests.support.relay import Relay
from tests.support.servers import eventually, frozen
from tests.support.tenants import Configured, token_of

pytestmark = pytest.mark.acceptance

SECONDS = float(os.getenv("SOAK_SECONDS", "600"))
TENANTS = {"a": {"weight": 1}, "b": {"weight": 2, "memory": "4 GiB"}, "c": {"weight": 4, "queues": 1000}}
PLACES = ["local", "remote"] * 4
CONTEXTS = 25


class Clients:
    def __init__(self, address, output):
        self._address, self._output, self._started = address, output, 0
        self.processes = [self._start(index) for index in range(len(PLACES))]

    def replace(self, index):
        with self.processes[index] as process:
            process.kill()
        self.processes[index] = self._start(index)

    def _start(self, index):
        self._started += 1
        program = Path(__file__).with_name("soak_client.py")
        variables = {"MLUPOOL_ADDRESS": self._address, "MLUPOOL_TOKEN": token_of("abc"[index % 3])}
        return subprocess.Popen(
            [sys.executable, program, str(CONTEXTS), str(self._started), PLACES[index]],
            stdin=subprocess.PIPE,
            stdout=self._output,
            env={**os.environ, **variables},
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.stdin.close()
        try:
            assert [process.wait(60) for process in self.processes] == [0] * len(PLACES)
        finally:
            for process in self.processes:
                process.kill()


def faults(server, relay, clients, choices):
    """Device 1's own process is spared, so that its growth would show and its contexts have no excuse."""

    def kill_runner():
        with suppress(IndexError, psutil.NoSuchProcess):
            choices.choice(server.runners()).kill()

    def drop_network():
        with relay.down():
            time.sleep(2)

    def stall_client():
        with frozen(psutil.Process(choices.choice(clients.processes).pid)):
            time.sleep(2)

    return {
        "runner killed": kill_runner,
        "device killed": lambda: server.device(0).kill(),
        "connections cut": relay.cut,
        "network down": drop_network,
        "client killed": lambda: clients.replace(choices.randrange(len(PLACES))),
        "client stalled": stall_client,
        "reloaded": server.reload,
    }


def private_memory(process):
    """Leaves out the pages of device memory, which come and go with the contexts."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def test_soak(tmp_path):
    choices, done, samples = random.Random(0), Counter(), []
    with (
        Configured(tenants=TENANTS, devices=[{"count": 2}]) as server,
        Relay(server.address) as relay,
        (tmp_path / "rounds").open("ab") as output,
    ):
        for device in (0, 1):
            with server.connect("a", device=device) as pool:
                pool.ops.div([1.0], [2.0])
        watched = [server.front, server.device(1)]
        at_rest = [process.num_fds() + 8 for process in watched]
        with Clients(relay.address, output) as clients:
            kinds, end = faults(server, relay, clients, choices), time.monotonic() + SECONDS
            while time.monotonic() < end:
                time.sleep(choices.uniform(2, 6))
                samples.append(
                    [measure(one) for measure in (private_memory, psutil.Process.num_fds) for one in watched]
                )
                kinds[kind := choices.choice(list(kinds))]()
                done[kind] += 1
        eventually(lambda: all(one.num_fds() <= most for one, most in zip(watched, at_rest, strict=True)), 30)
        eventually(lambda: server.device_ram(1) == 0)
        assert "Traceback" not in server.log()

    rounds = [line.split("\t") for line in (tmp_path / "rounds").read_text().splitlines()]
    # A context cannot be opened while the network is down.
    outcomes = Counter(outcome for outcome, detail in rounds if not detail.startswith("cannot attach"))
    quarter = len(samples) // 4
    early, late = (
        [median(one) for one in zip(*part, strict=True)]
        for part in (samples[quarter : 2 * quarter], samples[-quarter:])
    )
    print(dict(done), dict(outcomes), "front and device, bytes and descriptors:", early, late)

    assert set(outcomes) <= {"right", "Unavailable 0", "Fault 0", "Fault 1"}, {
        d for o, d in rounds if o == "Unavailable 1"
    }
    assert outcomes["Fault 0"] + outcomes["Fault 1"] <= done["runner killed"] + done["device killed"]
    assert outcomes["right"] > 50 * SECONDS
    assert all(now < then + 32 * MIB for now, then in zip(late[:2], early[:2], strict=True))
    assert all(now < 1.2 * then for now, then in zip(late[2:], early[2:], strict=True))
