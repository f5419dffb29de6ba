"""Load whose requests are programs."""

from contextlib import closing
from pathlib import Path
from queue import SimpleQueue

import pytest

from mlupool import admin
from mlupool.tools.load import scenario, traffic
from mlupool.transport.channels import Target
from tests.support.servers import eventually
from tests.support.tenants import Configured

STORED_BYTES = 6 << 20
CHAIN = f"""
[[request]]
name = "fed"
variants = 3
steps = [
  {{ name = "a", operator = "abs", stored = ["x"], set = {{ S = {STORED_BYTES // 4} }} }},
  {{ name = "b", operator = "sqrt", set = {{ S = {{ uniform = [1, 99] }} }}, repeat = 2 }},
  {{ upload_mib = 1 }},
  {{ name = "c", operator = "array.concat", inputs = {{ arrays = ["b.x", "a", "a.x", "b.y"] }} }},
  {{ operator = "array.slice", inputs = {{ x = "c" }}, set = {{ key = "::1001" }} }},
  {{ operator = "array.reduce", inputs = {{ x = "b" }} }},
]

[[request]]
name = "plain"
steps = [{{ operator = "nms", set = {{ N = 50 }} }}]
"""


@pytest.fixture
def chain(tmp_path):
    (tmp_path / "chain.toml").write_text(CHAIN)
    return str(tmp_path / "chain.toml")


def memory_in_use(server):
    return [device.memory.used for device in admin.status(Target.from_environment(server.address)).devices]


def test_steps_feed_each_other_and_the_stores_are_released(load, chain):
    with Configured(devices=[{"count": 2}]) as pool:
        ran = load(f"{chain} --rate 40 --check 1 --workers 2", pool)
        assert ran.status == 0, ran.output
        assert ran.report["subject"]["way"] == "programs"
        assert ran.stage["requests"] == ran.stage["checked"] == 12
        eventually(lambda: max(memory_in_use(pool)) < STORED_BYTES)


def test_any_scenario_can_be_sent_as_programs(load, server):
    ran = load("training-step --programs --rate 20 --check 1", server)
    assert ran.status == 0, ran.output
    assert ran.stage["requests"] == ran.stage["checked"] == 6


def test_each_device_stores_one_copy_and_gets_it_again_after_a_restart(chain):
    outcomes = SimpleQueue()

    def failure():
        session.start(0, False, outcomes.put)
        return outcomes.get().failure

    def one_copy_each(pool):
        return [used // STORED_BYTES for used in memory_in_use(pool)] == [1, 1]

    with Configured(devices=[{"count": 2}]) as pool:
        session = traffic.prepare(
            "", scenario.find(chain), pool.address, way=None, check=False, seed=0
        ).open()
        eventually(lambda: one_copy_each(pool))
    with closing(session), Configured(listen=pool.address, devices=[{"count": 2}]) as pool:
        eventually(lambda: failure().kind == "NOT_FOUND", 60)
        eventually(lambda: not failure() and not failure(), 60)


def test_a_device_that_is_too_small_for_the_stored_inputs_ends_the_run(load, chain):
    with Configured(models={"small": {"memory": "4MiB"}}, devices=[{"model": "small"}]) as pool:
        ran = load(f"{chain} --check 0", pool)
    assert ran.status == 1 and "the stored inputs could not be uploaded" in ran.output


def test_a_request_with_too_many_calls_ends_the_run(load, server):
    Path("long.toml").write_text('[[request]]\nname = "r"\nsteps = [{ operator = "abs", repeat = 65 }]')
    ran = load("long.toml --programs --check 0", server)
    assert ran.status == 1 and "'r' has 65 calls, but a program may have 64" in ran.output


def test_a_timing_only_pool_gives_the_steps_own_time(load):
    """Requests that come together take turns at the device, and their waits must not count as execution."""
    first = '{ name = "a", operator = "nms" }'
    second = '{ operator = "array.index", inputs = { x = "a.boxes", indices = ["a"] } }'
    Path("two.toml").write_text(f'[[request]]\nname = "r"\nvariants = 1\nsteps = [{first}, {second}]')
    models = {"fixed": {"launch_overhead": 0.01}}
    with Configured(timing="only", models=models, devices=[{"model": "fixed"}]) as pool:
        ran = load("two.toml --arrivals burst --burst 4 --rate 20", pool)
    assert ran.status == 0, ran.output
    assert ran.stage["split_ms"]["execution"] == pytest.approx(20, rel=0.02)
