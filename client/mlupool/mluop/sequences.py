"""Descriptors of sequence data, which no operator of this library takes."""

from dataclasses import dataclass

from mlupool.cnrt.pointers import Pointer, host_bytes
from mlupool.mluop.objects import Opaque, as_member, at_least, first, live
from mlupool.mluop.statuses import SUCCESS, library_call
from mlupool.mluop.tensors import Ints
from mlupool_proto.declare.values import C_FLOAT, C_INT, C_INT64S, C_INTS
from mlupool_proto.types import dtypes
from mlupool_proto.types.enums import DataType, SeqDataLayout, Status
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import Shape

__all__ = [
    "SeqDataDescriptor",
    "mluOpCreateSeqDataDescriptor",
    "mluOpDestroySeqDataDescriptor",
    "mluOpGetSeqDataDescriptor_v2",
    "mluOpSetSeqDataDescriptorPositionAndScale",
    "mluOpSetSeqDataDescriptor_v2",
]


@dataclass(frozen=True)
class _Sequences:
    layout: int = SeqDataLayout.MLUOP_SEQDATA_NBTC
    dtype: int = dtypes.FLOAT
    dims: Shape = ()
    count: int = 0
    lengths: Shape | None = None
    padding: Pointer = None


class SeqDataDescriptor(Opaque):
    """An mluOpSeqDataDescriptor_t."""

    __slots__ = ("position", "scale", "value")

    def __init__(self) -> None:
        self.value = _Sequences()
        self.position, self.scale = 0, 1.0
        super().__init__()


def _live(seq_data_desc: object) -> SeqDataDescriptor:
    return live("seq_data_desc", seq_data_desc, SeqDataDescriptor)


def mluOpCreateSeqDataDescriptor() -> tuple[Status, SeqDataDescriptor]:
    """Makes a descriptor of float, in the layout NBTC, with no axes."""
    return SUCCESS, SeqDataDescriptor()


@library_call()
def mluOpDestroySeqDataDescriptor(seq_data_desc: SeqDataDescriptor | None) -> Status:
    """Ends the descriptor's life."""
    _live(seq_data_desc).end()
    return SUCCESS


@library_call()
def mluOpSetSeqDataDescriptor_v2(
    seq_data_desc: SeqDataDescriptor | None,
    layout: SeqDataLayout | int,
    dtype: DataType | int,
    dimNb: int,
    dimSize: Ints,
    seqLengthArraySize: int,
    seqLengthArray: Ints,
    paddingFill: Pointer,
) -> Status:
    """Describes the sequences. `paddingFill` is a host buffer of one element, which is kept and not copied."""
    desc = _live(seq_data_desc)
    layout, dtype = at_least("layout", layout, 0), at_least("dtype", dtype, 0)
    dims = first("dimSize", dimSize, at_least("dimNb", dimNb, 1), C_INT64S)
    count = at_least("seqLengthArraySize", seqLengthArraySize, 0)
    lengths = None if seqLengthArray is None else first("seqLengthArray", seqLengthArray, count, C_INTS)
    if min(dims) < 0:
        raise Refused(f"dimSize is {dims}, but no extent may be negative")
    if lengths and min(lengths) < 1:
        raise Refused(f"seqLengthArray holds {min(lengths)}, but each length must be at least 1")
    padding = None if paddingFill is None else host_bytes("paddingFill", paddingFill, dtypes.size_of(dtype))
    desc.value = _Sequences(layout, dtype, dims, count, lengths, padding)
    return SUCCESS


@library_call()
def mluOpSetSeqDataDescriptorPositionAndScale(
    seq_data_desc: SeqDataDescriptor | None, position: int, scale: float
) -> Status:
    """Stores the position and scale of a quantization."""
    desc = _live(seq_data_desc)
    desc.position, desc.scale = C_INT.accept("position", position), C_FLOAT.accept("scale", scale)
    return SUCCESS


@library_call(0, 0, 0, None, 0, None, None)
def mluOpGetSeqDataDescriptor_v2(
    seq_data_desc: SeqDataDescriptor | None,
) -> tuple[Status, int, int, int, list[int], int, list[int] | None, bytes | None]:
    """Gives the layout, dtype, rank, extents, number of lengths, lengths, and the padding's present bytes."""
    value = _live(seq_data_desc).value
    return (
        SUCCESS,
        as_member(SeqDataLayout, value.layout),
        as_member(DataType, value.dtype),
        len(value.dims),
        list(value.dims),
        value.count,
        None if value.lengths is None else list(value.lengths),
        None if value.padding is None else value.padding.tobytes(),
    )
