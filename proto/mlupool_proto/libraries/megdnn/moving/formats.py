"""Changes between plain arrangements of axes and those that keep an axis in blocks."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from mlupool_proto.declare import (
    Contiguous,
    Deduced,
    DoneIfEmpty,
    Dtypes,
    InEnum,
    Input,
    Need,
    Option,
    Output,
    Pointers,
    Scalar,
    Shapes,
    Unsigned,
    Vendor,
    term,
)
from mlupool_proto.declare.expressions import Expression
from mlupool_proto.declare.rules import Rule, Test
from mlupool_proto.libraries.megdnn.operators import MegDnnOperator, Ndims
from mlupool_proto.libraries.megdnn.quantisation import valid_quantisation
from mlupool_proto.libraries.megdnn.types import FLOATS, INT8, UINT8, scale_of, zero_point_of
from mlupool_proto.types.dtypes import INT32
from mlupool_proto.types.enums import DataType
from mlupool_proto.types.tensors import Shape, TensorSpec


@term
class RelayoutFormatMode(IntEnum):
    """The arrangement that RelayoutFormat takes, and the one that it gives."""

    NHWC_NHWCD4 = 0
    NHWCD4_NHWC = 1
    NHWC_NHWCD4I = 2
    NCHW_NHWCD4 = 3
    NCHW_NHWCD4I = 4
    NHWCD4I_NCHW = 5
    NHWCD4_NCHW = 6
    INTER_WEIGHT_DENSE = 7
    INTER_WEIGHT_DENSEI = 8
    INTER_WEIGHT_GROUP = 9
    INTER_WEIGHT_GROUPI = 10
    INTER_WEIGHT_CHAN = 11
    INTER_WEIGHT_CHANI = 12
    INTER_WEIGHT_DENSEI_DOT = 13
    INTER_WEIGHT_GROUPI_DOT = 14
    NCHW4_CHWN4 = 15
    CHWN4_NCHW4 = 16
    NCHW_NCHW88_CONV_DENSE_WEIGHT = 17
    NCHW_NCHW88_CONV_CHAN_WEIGHT = 18
    NCHW_NCHW88_CONV_GROUP_WEIGHT = 19
    NCHW_NCHW88 = 20
    NCHW88_NCHW = 21
    NCHW_NCHW4_IC_SMALL = 22
    NCHW_NCHW4_IC_SMALL_CONV_DENSE_WEIGHT = 23
    NCHW_NCHW4 = 24
    NCHW4_NCHW = 25
    NCHW_NCHW4_WEIGHT = 26
    NCHW_NCHW64 = 27
    NCHW64_NCHW = 28
    NCHW_NHWC = 29
    NHWC_NCHW = 30


class Format(NamedTuple):
    """A change of layout. In `source` and `target`, `C` is an axis, `C/4` its blocks, and `c4` the index in one."""

    source: str
    target: str
    pads: str = ""
    """The axes that are filled up to their `multiple`. Any other must be one already."""
    fours: str = ""
    """The whole axes whose `multiple` is 4."""

    def block(self, axis: str) -> int:
        words = f"{self.source} {self.target}".split()
        return next((int(word[2:]) for word in words if word.startswith(f"{axis}/")), 1)

    def multiple(self, axis: str) -> int:
        return 4 if axis in self.fours else self.block(axis)


_Mode = RelayoutFormatMode
FORMATS = {
    _Mode.NHWC_NHWCD4: Format("N H W C", "N H C/4 W c4"),
    _Mode.NHWCD4_NHWC: Format("N H C/4 W c4", "N H W C"),
    _Mode.NHWC_NHWCD4I: Format("N H W C", "N H C/4 W c4"),
    _Mode.NCHW_NHWCD4: Format("N C H W", "N H C/4 W c4"),
    _Mode.NCHW_NHWCD4I: Format("N C H W", "N H C/4 W c4", pads="C"),
    _Mode.NHWCD4I_NCHW: Format("N H C/4 W c4", "N C H W"),
    _Mode.NHWCD4_NCHW: Format("N H C/4 W c4", "N C H W"),
    _Mode.INTER_WEIGHT_DENSE: Format("O I H W", "O/4 H W I o4", pads="I", fours="I"),
    _Mode.INTER_WEIGHT_DENSEI: Format("O I H W", "O/4 H W I o4", pads="I", fours="I"),
    _Mode.INTER_WEIGHT_GROUP: Format("G O I H W", "G O/4 H W I o4", fours="I"),
    _Mode.INTER_WEIGHT_GROUPI: Format("G O I H W", "G O/4 H W I o4", fours="I"),
    _Mode.INTER_WEIGHT_CHAN: Format("G 1 1 H W", "G/4 1 H W g4"),
    _Mode.INTER_WEIGHT_CHANI: Format("G 1 1 H W", "G/4 1 H W g4"),
    _Mode.INTER_WEIGHT_DENSEI_DOT: Format("O I H W", "O/4 H W I/4 o4 i4", pads="I"),
    _Mode.INTER_WEIGHT_GROUPI_DOT: Format("G O I H W", "G O/4 H W I/4 o4 i4"),
    _Mode.NCHW4_CHWN4: Format("N C/4 H W c4", "C/4 H W N c4"),
    _Mode.CHWN4_NCHW4: Format("C/4 H W N c4", "N C/4 H W c4"),
    _Mode.NCHW_NCHW88_CONV_DENSE_WEIGHT: Format("O I H W", "O/8 I/8 H W i8 o8", pads="I"),
    _Mode.NCHW_NCHW88_CONV_CHAN_WEIGHT: Format("G O I H W", "G/8 O I H W g8", pads="G"),
    _Mode.NCHW_NCHW88_CONV_GROUP_WEIGHT: Format("G O I H W", "G O/8 I/8 H W i8 o8", pads="I"),
    _Mode.NCHW_NCHW88: Format("N C H W", "N C/8 H W c8", pads="C"),
    _Mode.NCHW88_NCHW: Format("N C/8 H W c8", "N C H W"),
    _Mode.NCHW_NCHW4_IC_SMALL: Format("N C H W", "N C/4 H W c4", pads="C"),
    _Mode.NCHW_NCHW4_IC_SMALL_CONV_DENSE_WEIGHT: Format("O I H W", "O I/4 H W i4", pads="I"),
    _Mode.NCHW_NCHW4: Format("N C H W", "N C/4 H W c4", pads="C"),
    _Mode.NCHW4_NCHW: Format("N C/4 H W c4", "N C H W"),
    _Mode.NCHW_NCHW4_WEIGHT: Format("O I H W", "O I/4 H W i4", pads="OI", fours="O"),
    _Mode.NCHW_NCHW64: Format("N C H W", "N C/64 H W c64", pads="C"),
    _Mode.NCHW64_NCHW: Format("N C/64 H W c64", "N C H W"),
    _Mode.NCHW_NHWC: Format("N C H W", "N H W C"),
    _Mode.NHWC_NCHW: Format("N H W C", "N C H W"),
}
_GROUP_WEIGHT = Format("G O I H W", "G O I/4 H W i4", pads="OI", fours="O")
_ONE_BLOCK = (_Mode.NCHW_NCHW4_IC_SMALL, _Mode.NCHW_NCHW4_IC_SMALL_CONV_DENSE_WEIGHT)


def _fixed(word: str) -> int | None:
    """The extent of `c4` or `1`."""
    return None if word[0].isupper() else int(word if word.isdigit() else word[1:])


@term
class Rearrangement:
    """What a mode does to one shape. Where channels come in groups, the format describes one group."""

    def __init__(self, src: TensorSpec, mode: int, oc: int, group: int) -> None:
        self._mode, self._dims = _Mode(mode), src.dims
        self._oc = oc if mode in (_Mode.NCHW4_NCHW, _Mode.NCHW64_NCHW) else 0
        self.groups = group if mode == _Mode.NCHW_NCHW4 or (mode == _Mode.NCHW4_NCHW and oc) else 1
        is_group_weight = mode == _Mode.NCHW_NCHW4_WEIGHT and src.rank == 5
        self.format = _GROUP_WEIGHT if is_group_weight else FORMATS[self._mode]

    def fault(self) -> str | None:
        need = self._need()
        return need and f"src has shape {self._dims}, but {self._mode.name} needs {need}"

    def kept(self) -> dict[str, int]:
        """The length of each axis that reaches the result."""
        return self._lengths() | ({"C": self._oc // self.groups} if self._oc else {})

    def shape(self) -> Shape:
        format = self.format
        padded = {axis: length + -length % format.multiple(axis) for axis, length in self.kept().items()}
        if self._oc:
            padded["C"] = self._oc // self.groups
        first, second, *rest = (
            _fixed(word) or padded[word[0]] // int(word[2:] or 1) for word in format.target.split()
        )
        return first, second * self.groups, *rest

    def _lengths(self) -> dict[str, int]:
        first, second, *rest = self._dims
        words = zip(self.format.source.split(), (first, second // self.groups, *rest), strict=True)
        return {word[0]: extent * int(word[2:] or 1) for word, extent in words if not _fixed(word)}

    def _need(self) -> str | None:
        format, words = self.format, self.format.source.split()
        if len(words) != len(self._dims) or any(
            _fixed(word) not in (None, extent) for word, extent in zip(words, self._dims, strict=True)
        ):
            return f"({', '.join(str(_fixed(word) or word) for word in words)})"
        if not self.groups or self._dims[1] % self.groups or self._oc % self.groups:
            return f"group, which is {self.groups}, to divide axis 1" + " and oc" * bool(self._oc)
        if self._mode in _ONE_BLOCK and self._dims[1] > 4:
            return "at most 4 channels"
        for axis, length in self._lengths().items():
            if axis not in format.pads and length % format.multiple(axis):
                return f"{axis} in ({', '.join(words)}) to be a multiple of {format.multiple(axis)}"
            if self.kept()[axis] > length:
                return f"at least oc = {self._oc} channels"
        return None


@term
def rearranged(src: TensorSpec, mode: int, oc: int, group: int) -> Shape:
    return Rearrangement(src, mode, oc, group).shape()


class _FitsFormat(Rule):
    summary = "a shape that suits `mode`, `oc` and `group`"

    def tests(self, declared: Any) -> Iterator[Test]:
        fault = Expression("Rearrangement(src, mode, oc, group).fault()")
        yield Test(f"not {fault}", fault)


def _describe(mode: RelayoutFormatMode) -> str:
    source, target, pads, _ = FORMATS[mode]
    return f"{mode.name}: {source} to {target}" + f", padding {' and '.join(pads)}" * bool(pads) + "."


class RelayoutFormat(MegDnnOperator):
    """Reorders the axes, and cuts some into blocks or joins their blocks.

    Below, C/4 is the number of a block and c4 the place within it. An axis that is cut and not padded must be whole
    blocks. NCHW_NCHW4_WEIGHT also takes a leading axis of groups. A quantised result may have another type, scale or
    zero point; plain uint8 then stands for its value less 128.
    """

    # Under `python -OO` a class has no docstring.
    __doc__ = "\n\n    ".join([vars().get("__doc__", "").rstrip(), " ".join(map(_describe, FORMATS))])
    by_hand = ("deduce_layout",)

    src = Input((*FLOATS, INT32, UINT8, INT8), "*S", "The tensor, with any strides. Int8 must be quantised.")
    dst = Output(
        {"dst_scale": (INT8, UINT8, INT32), "else": "src"},
        "*rearranged(src,mode,oc,group)",
        "The same, rearranged.",
    )
    mode = Scalar(RelayoutFormatMode, "The two arrangements.", default=_Mode.NHWC_NHWCD4)
    oc = Scalar(Unsigned, "If not 0, the channels that NCHW4_NCHW or NCHW64_NCHW keeps.", default=Unsigned(0))
    group = Scalar(
        Unsigned, "The groups that NCHW_NCHW4 pads or NCHW4_NCHW cuts one by one.", default=Unsigned(1)
    )
    src_scale = scale_of("src")
    src_zero_point = zero_point_of("src")
    dst_scale = scale_of("dst", Deduced("src_scale"))
    dst_dtype = Option(DataType, "The type of a quantised result.", default=Deduced("src.dtype"))
    dst_zero_point = zero_point_of("dst", Deduced("src_zero_point if dst_dtype == UINT8 else 0"))
    vendor = Vendor(
        real="The image and INTER_WEIGHT modes pad quantised uint8 with the integer 0, and not with its zero point. "
        "A change of scale passes through float32, so an int32 above 2^24 loses digits.",
        right="Padding always stands for 0, and such an integer is converted in double.",
    )

    input_checks = (Ndims("src"), InEnum("mode"), _FitsFormat())
    checks = (
        Dtypes(),
        Shapes(),
        *valid_quantisation("src"),
        *valid_quantisation("dst"),
        Need("src_scale > 0", "int8 must be quantised", when="src.dtype == INT8"),
        Need(
            "(src_scale > 0) == (dst_scale > 0) or (src.dtype == UINT8 and dst.dtype == INT8)",
            "of the plain types only uint8 can become quantised, as int8",
        ),
        Contiguous("dst"),
        DoneIfEmpty("dst"),
        Pointers(),
    )
    example = {"S": (2, 16, 16, 16)}
    only_moves = True
    flops = "dst.count"
    worst_flops = "10 * dst.count + 100_000"
    differences = ("Image formats have no row pitch, and every mode pads every type that it takes.",)
