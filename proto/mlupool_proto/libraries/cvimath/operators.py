"""What cvimath's declarations share."""

from collections.abc import Sequence
from typing import ClassVar

from mlupool_proto.declare import (
    Contiguous,
    DoneIfEmpty,
    Dtypes,
    Input,
    Need,
    Operator,
    Pointers,
    Scalar,
    Shapes,
    Vendor,
    Workspace,
)
from mlupool_proto.declare.rules import Rule
from mlupool_proto.libraries.cvimath.bf16 import LARGEST
from mlupool_proto.libraries.cvimath.enums import CvkFmt
from mlupool_proto.types.dtypes import BFLOAT16
from mlupool_proto.types.enums import DataType

INT8 = DataType.MLUOP_DTYPE_INT8
UINT8 = DataType.MLUOP_DTYPE_UINT8


class Table(Input):
    """256 values for each of L lanes. The array interfaces may leave it out, and get the library's own."""

    def __init__(self, generator: str) -> None:
        self.source = f"The table of {generator}."
        super().__init__(BFLOAT16, "1 L 32 8", f"{self.source} That is the default.", optional=True)


class Scratch(Workspace):
    """A tensor in which the chip works."""

    def __init__(self, like: str = "tl_ifmap", only_if: str = "") -> None:
        super().__init__(f"{like}.bytes if {only_if} else 0" if only_if else f"{like}.bytes", order="pointer")
        self.doc = f"Scratch memory of the size of {like}."


class Format(Scalar[CvkFmt]):
    """The format of a function that has only one."""

    def __init__(self) -> None:
        super().__init__(CvkFmt, "Must be CVK_FMT_BF16.", fixed=CvkFmt.CVK_FMT_BF16)


class Byte(Scalar[int]):
    """A `uint8_t`."""

    def __init__(self, doc: str) -> None:
        super().__init__(int, doc)


def signed_overflow() -> Vendor:
    return Vendor(
        real="In bf16, infinity and overflow of either sign give the largest positive value.",
        right="They give infinity, with its sign.",
    )


class CvimathOperator(Operator):
    """Its C name is `cvm_` and its Python name. Each kind of parameter above brings its own check."""

    context: ClassVar[str] = "cvk_ctx"
    """What the header calls the first parameter."""
    is_void: ClassVar[bool] = False
    is_regular: ClassVar[bool] = True
    """Whether the C function takes just these parameters, with each tensor a `cvk_tl_t`, and so can be generated."""
    statuses: ClassVar[Sequence[tuple[int, str]]] = ()
    """What the C function returns unless a condition holds, in order. All that else fails is an assertion there."""

    checks: ClassVar[Sequence[Rule]] = (Dtypes(), Shapes(), Contiguous(), DoneIfEmpty(), Pointers())
    overflow_bits: ClassVar[int | None] = LARGEST

    def __init_subclass__(cls) -> None:
        own = vars(cls).items()
        cls.input_checks = (
            *(Need(f"{name} == CvkFmt.CVK_FMT_BF16") for name, one in own if isinstance(one, Format)),
            *(Need(f"0 <= {name} <= 255") for name, one in own if isinstance(one, Byte)),
            *(Need(f"{name}.count > 0", when=name) for name, one in own if isinstance(one, Table)),
            *cls.input_checks,
        )
        super().__init_subclass__()
        cls.c_name = cls.library.prefix + cls.python_name
