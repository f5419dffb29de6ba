"""The allocator of the arena's offsets."""

from hypothesis import given
from hypothesis import strategies as st

from mlupool_devices.memory.extents import Extents

SIZE = 64


@given(st.lists(st.tuples(st.integers(1, 24), st.booleans()), max_size=40))
def test_blocks_never_overlap_and_one_is_refused_only_if_no_gap_holds_it(steps):
    extents, used, blocks = Extents(SIZE), bytearray(SIZE), []
    for size, frees in steps:
        if frees and blocks:
            length, start = blocks.pop(size % len(blocks))
            used[start : start + length] = bytes(length)
            extents.merge([(length, start)])
        elif (offset := extents.take(size)) is None:
            assert bytes(size) not in used
        else:
            assert used[offset : offset + size] == bytes(size)
            used[offset : offset + size] = b"\1" * size
            blocks.append((size, offset))
