"""What Python's own operations make of a device array."""

import copy
import gc
import operator
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mlupool
from tests.support import programs


@pytest.mark.parametrize("convert", [bool, int, float, complex])
def test_one_element_converts_and_more_or_fewer_do_not(pool, convert):
    for value in (0, [0], [[2.5]], [-3]):
        assert convert(pool.to_device(value)) == convert(np.asarray(value).item())
    for shape in [(0,), (2,), (1, 3)]:
        with pytest.raises(mlupool.Refused, match=r"elements and not one; .*\.numpy\(\)"):
            convert(pool.to_device(np.zeros(shape, "f")))


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
def test_comparisons_are_those_of_the_elements(pool, name):
    compare, x, y = getattr(operator, name), np.int32([1, 2, 3]), np.int32([3, 2, 1])
    for other, on_host in [(2, 2), (y, y), (pool.to_device(y), y)]:
        assert compare(pool.to_device(x), other).tolist() == compare(x, on_host).tolist()
        assert compare(other, pool.to_device(x)).tolist() == compare(on_host, x).tolist()


def test_iteration_and_membership(pool):
    array = pool.to_device([[1, 2], [3, 4]])
    assert [row.tolist() for row in array] == [[1, 2], [3, 4]]
    assert 3 in array and 5 not in array
    assert not any(pool.to_device([0, 0]))


def test_pickling_says_what_to_do_instead(pool):
    with pytest.raises(TypeError, match=r"cannot pickle a device array, .*pass its \.numpy\(\)"):
        pickle.dumps(pool.to_device([1]))
    for holder in (pool, pool.ops, pool.kneron.roll):
        for clone in (pickle.dumps, copy.deepcopy):
            with pytest.raises(TypeError, match=r"cannot pickle a pool, .*connect in the other process"):
                clone(holder)


@pytest.mark.parametrize("ending", ["pool.close()", "pass"])
def test_a_pool_in_a_global_ends_in_silence(server, ending):
    """NumPy's globals outlive those of mlupool's modules."""
    source = f"""
        pool = mlupool.connect()
        np.kept = pool, pool.ops.abs(pool.to_device([1.0])), handle_and_queue()
        ok(cnrt.cnrtQueueSync(cnrt.cnrtQueuePerThread))
        pool.sync()
        {ending}
    """
    assert not programs.complaints(programs.run(source, **server.environment())[1])


def test_an_array_is_a_key_by_its_identity(pool):
    first, second = pool.to_device([1, 2]), pool.to_device([1, 2])
    assert {first: 1, second: 2}[first] == 1


def test_a_loop_reuses_the_addresses_of_its_dead_arrays(fresh):
    y, addresses = fresh.to_device(np.float32([2**16])), set()
    for expected in (256, 16, 4, 2):
        y = fresh.ops.sqrt(y)
        addresses.add(y.address)
        assert y.numpy() == pytest.approx(expected, 1e-3)
    assert len(addresses) == 2


def test_a_reused_address_keeps_nothing_of_a_failed_call(fresh):
    maps = fresh.to_device(np.ones((1, 4, 4, 1), "f"))
    failed = fresh.ops.roi_align_forward(maps, [[5, 0, 0, 1, 1]], pooled_height=1, pooled_width=1)
    address, poisoned = failed.address, fresh.ops.abs(failed)
    del failed
    good = fresh.to_device(np.float32([3]))
    assert (good.address, good.numpy()) == (address, 3)
    with pytest.raises(mlupool.Fault):
        poisoned.numpy()


def test_a_finalizer_never_reads_the_array_that_took_a_freed_ones_address(fresh):
    seen = []

    class Holder:
        def __del__(self):
            newcomer = fresh.to_device(np.float32([7]))
            for use in (self.array.numpy, lambda: fresh.ops.abs(self.array).numpy()):
                with pytest.raises(mlupool.Fault, match="was freed") as caught:
                    use()
                seen.append((caught.type, float(newcomer)))

    gc.collect()
    array = fresh.to_device(np.float32([1]))  # The older object is finalized first.
    holder = Holder()
    holder.array, holder.cycle = array, holder
    del array, holder
    gc.collect()
    assert seen == [(mlupool.Fault, 7)] * 2


def test_threads_never_share_an_address(fresh):
    def work(number):
        y = fresh.to_device(np.float32([-number]))
        for _ in range(2000):
            y = fresh.ops.abs(y)
        return float(y)

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(8))) == list(range(8))
