"""The functions that create, set and destroy several tensor descriptors at a time."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from mlupool.mluop.objects import at_least, first, live
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.mluop.tensors import Ints, TensorDescriptor
from mlupool_proto.declare.values import C_INTS
from mlupool_proto.types.enums import Status
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import tensor_spec

__all__ = [
    "mluOpCreateGroupTensorDescriptors",
    "mluOpDestroyGroupTensorDescriptors",
    "mluOpSetGroupTensorDescriptors",
]


def _members(group_desc: Sequence[object] | None, desc_num: int) -> list[TensorDescriptor]:
    count = at_least("desc_num", desc_num, 1)
    if not isinstance(group_desc, Sequence) or len(group_desc) < count:
        raise Refused(f"group_desc is {group_desc!r:.80}, but must be a list of {count} descriptors")
    return [live(f"group_desc[{index}]", group_desc[index], TensorDescriptor) for index in range(count)]


@library_call()
def mluOpCreateGroupTensorDescriptors(group_desc: list[Any] | None, desc_num: int) -> Status:
    """Puts new descriptors in the first `desc_num` places of a list, which grows if it is shorter."""
    count = at_least("desc_num", desc_num, 1)
    if not isinstance(group_desc, list):
        raise Refused(f"group_desc is {group_desc!r:.80}, but must be a list to fill")
    group_desc[:count] = [TensorDescriptor() for _ in range(count)]
    return SUCCESS


@library_call()
def mluOpSetGroupTensorDescriptors(
    group_desc: Sequence[TensorDescriptor] | None,
    group_layout: Ints,
    group_dtype: Ints,
    group_dimNb: Ints,
    group_dimSize: Ints,
    desc_num: int,
) -> Status:
    """Describes row-major tensors. `group_dimSize` has all their shapes, end to end."""
    members = _members(group_desc, desc_num)
    layouts = first("group_layout", group_layout, desc_num, C_INTS)
    dtypes = first("group_dtype", group_dtype, desc_num, C_INTS)
    ranks = [
        at_least("a rank in group_dimNb", one, 0)
        for one in first("group_dimNb", group_dimNb, desc_num, C_INTS)
    ]
    extents = iter(first("group_dimSize", group_dimSize, sum(ranks), C_INTS))
    for desc, layout, dtype, rank in zip(members, layouts, dtypes, ranks, strict=True):
        desc.value = tensor_spec(layout, dtype, tuple(islice(extents, rank)), None, desc.value.onchip_dtype)
    return SUCCESS


@library_call()
def mluOpDestroyGroupTensorDescriptors(
    group_desc: Sequence[TensorDescriptor] | None, desc_num: int
) -> Status:
    """Ends the lives of the first `desc_num` descriptors."""
    for desc in set(_members(group_desc, desc_num)):
        desc.end()
    return SUCCESS
