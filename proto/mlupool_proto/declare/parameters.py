"""The kinds of parameter that a declaration lists, in the order of its C function."""

from collections.abc import Mapping
from copy import copy
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from mlupool_proto.declare.expressions import Cases, Deduced, Expression, Scope, member_name
from mlupool_proto.declare.shapes import Pattern
from mlupool_proto.declare.values import (
    C_FLOAT,
    C_INT64S,
    C_INTS,
    C_SIZE,
    POINTER,
    POINTERS,
    TENSOR,
    TENSORS,
    Double,
    ValueType,
    check_list_length,
    scalar_type,
)
from mlupool_proto.types.enums import DataType, TensorLayout
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.tensors import TensorSpec

T = TypeVar("T")

Dtype = DataType | tuple[DataType, ...] | str
"""One type; several, the usual one first; or the name of the tensor whose type this one shares."""


class Field(NamedTuple):
    """One C parameter, and the field of that name in the message."""

    name: str
    key: str
    """What expressions call it: `x` for the descriptor `x_desc`, and `x_ptr` for the pointer `x`."""
    type: ValueType
    doc: str


class Parameter(Generic[T]):
    """One thing that a call takes. On a checked call, the attribute holds its value, a `T`."""

    name: str

    def __init__(self, doc: str) -> None:
        self.doc = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    if TYPE_CHECKING:  # At run time the value is in the call's `__dict__`, which hides the class's attribute.

        def __get__(self, instance: object, owner: type) -> T: ...

    def fields(self) -> list[Field]:
        return []


class Setting(Parameter[T]):
    """A value that the host passes.

    The array interfaces use `default` when the caller gives none, and do not offer a `fixed` one.
    """

    def __init__(self, type: ValueType, doc: str, default: object, fixed: object) -> None:
        super().__init__(doc)
        self.type = type
        self.offered = fixed is None
        self.default = default if self.offered else fixed

    def fields(self) -> list[Field]:
        return [Field(self.name, self.name, self.type, self.doc)]

    def member(self, value: Any) -> Any:
        """A value from a message, as a member of the setting's enum if it has one."""
        if (enum := self.type.enum) is None:
            return value
        if value not in list(enum):
            raise Refused(f"{self.name} is {value}, which is no member of {enum.__name__}")
        return enum(value)


class Scalar(Setting[T]):
    """An `int`, `Int64`, `Unsigned`, `float`, `Double`, `bool`, `str` or enum."""

    def __init__(
        self, kind: type[T], doc: str, *, default: T | Deduced | None = None, fixed: T | Deduced | None = None
    ) -> None:
        super().__init__(scalar_type(kind), doc, default, fixed)


class Option(Scalar[T]):
    """A choice that C expresses through descriptors, so that only the array interfaces have it."""

    def fields(self) -> list[Field]:
        return []


class Extended(Scalar[T]):
    """A setting with a field in the launch's message that is no C parameter. If unset, the call behaves as in C."""

    def message_field(self) -> Field:
        raise NotImplementedError

    def pack(self, scope: Scope) -> Any:
        """The extra field's value, from the settings of an array interface."""
        raise NotImplementedError

    def unpack(self, scope: Scope) -> None:
        """Works out the setting from a call's values, which may lack the extra field."""
        raise NotImplementedError


class Vendor(Option[bool], Extended[bool]):
    """The setting `vendor`, which chooses between what the `real` library does and what is `right`.

    It is always true in the C interfaces, and false by default in the array interfaces. Checks, deduced values and
    the kernel can all read it. It goes in the descriptor if that has a check which depends on it.
    """

    def __init__(self, *, real: str, right: str) -> None:
        doc = f"Whether to follow the real library, as the C interfaces do. If true: {real} If false: {right}"
        super().__init__(bool, doc, default=False)
        self.real = real

    def message_field(self) -> Field:
        doc = f"No parameter of the C function. Unset, the call follows the real library: {self.real}"
        return Field("corrected", "corrected", self.type, f"{doc} Set, it is as the one-shot call's default.")

    def pack(self, scope: Scope) -> bool:
        return not scope["vendor"]

    def unpack(self, scope: Scope) -> None:
        scope["vendor"] = not scope.setdefault("corrected", False)


class Switch(Option[bool], Extended[bool]):
    """Turns on another convention than the C function's, for the array interfaces. Declare it last."""

    def __init__(self, doc: str) -> None:
        super().__init__(bool, doc, default=False)

    def message_field(self) -> Field:
        return Field(self.name, self.name, self.type, f"No parameter of the C function. {self.doc}")

    def pack(self, scope: Scope) -> bool:
        return bool(scope[self.name])

    def unpack(self, scope: Scope) -> None:
        scope.setdefault(self.name, False)


class WideFloat(Extended[float]):
    """A C `float` that the array interfaces take as a double, since it may stand for any int32.

    Launches and one-shot requests have a second field for the double. With `vendor` it is rounded as in C.
    """

    def __init__(self, doc: str, *, default: float | None = None) -> None:
        super().__init__(Double, doc, default=default)

    def fields(self) -> list[Field]:
        return [Field(self.name, self.name, C_FLOAT, self.doc)]

    def message_field(self) -> Field:
        name = f"{self.name}_wide"
        return Field(
            name, name, self.type, f"No parameter of the C function. Unless 0, it replaces {self.name}."
        )

    def pack(self, scope: Scope) -> Any:
        return 0.0 if scope.get("vendor") else scope[self.name]

    def unpack(self, scope: Scope) -> None:
        if self.name in scope:
            wide = scope.setdefault(f"{self.name}_wide", 0.0)
            scope[self.name] = wide or C_FLOAT.convert(scope[self.name])


class Ints(Setting[tuple[int, ...]]):
    """A host array of integers. The array interfaces repeat a single number to `length`, if it has one."""

    def __init__(
        self, doc: str, length: str | None = None, *, wide: bool = False, default: int | Deduced | None = None
    ) -> None:
        super().__init__(C_INT64S if wide else C_INTS, doc, default, None)
        self.length = Expression(length) if length else None


class IntsOption(Ints):
    """An `Option` that is a list of integers."""

    def fields(self) -> list[Field]:
        return []


class Described(Parameter[TensorSpec]):
    """A tensor descriptor that comes without its pointer."""

    def fields(self) -> list[Field]:
        return [Field(f"{self.name}_desc", self.name, TENSOR, self.doc)]


class Address(Parameter[int]):
    """A pointer that a descriptor keeps."""

    def fields(self) -> list[Field]:
        return [Field(self.name, self.name, POINTER, self.doc)]


class Tensor(Parameter[TensorSpec]):
    """A descriptor and a pointer to device memory.

    `dtype` and `dims` may map conditions to alternatives. `layout` is what the `Layouts` rule allows;
    the array interfaces take the first, or the value of an `Option` named `<tensor>_layout`. Likewise one
    named `<tensor>_dtype` picks an output's type.
    `desc` names the descriptor if it is not `<tensor>_desc`; a `bare` pointer has none, and has the
    declared type and shape. An `optional` tensor is absent when its descriptor is NULL, or when the checks
    let its pointer be NULL. One with `only_if` is needed under that condition and ignored otherwise.
    `points_to` is the C type behind the pointer, unless it is `const void` for reading and `void` for writing.
    """

    many = False
    """Whether it is a list of tensors."""
    member_of: str | None = None
    """For one tensor of a list, the list's name."""
    pointer: str
    """The C parameter that says where the tensor is."""

    def __init__(
        self,
        dtype: Dtype | Mapping[str, Dtype],
        dims: str | Mapping[str, str],
        doc: str,
        *,
        layout: TensorLayout | tuple[TensorLayout, ...] = (),
        desc: str | None = None,
        bare: bool = False,
        optional: bool = False,
        only_if: str | None = None,
        points_to: str | None = None,
    ) -> None:
        super().__init__(doc)
        self.points_to = points_to
        self._dtypes = Cases(dtype if isinstance(dtype, Mapping) else {"else": dtype})
        self.allowed_dtypes = Expression(self._dtypes.source(_dtype_source))
        """The types allowed in a call, the usual one first."""
        shapes = {"else": dims} if isinstance(dims, str) else dims
        self.pattern = Cases({condition: Pattern(text) for condition, text in shapes.items()})
        self.layouts = (layout,) if isinstance(layout, IntEnum) else layout
        self._desc = desc
        self.bare = bare
        self.optional = optional
        self.only_if = Expression(only_if) if only_if else None
        self._members: dict[int, Self] = {}

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = self.pointer = name

    def fields(self) -> list[Field]:
        pointers, descriptors = (POINTERS, TENSORS) if self.many else (POINTER, TENSOR)
        pointer = Field(self.name, f"{self.name}_ptr", pointers, self.doc)
        descriptor = Field(self._desc or f"{self.name}_desc", self.name, descriptors, self.describe())
        return [pointer] if self.bare else [descriptor, pointer]

    def member(self, index: int) -> Self:
        """One tensor of a list, as a parameter of its own with a name such as `srcs[0]`."""
        if (member := self._members.get(index)) is None:
            member = copy(self)
            member.name = member.pointer = f"{self.name}[{index}]"
            member.many, member.member_of = False, self.name
            self._members[index] = member
        return member

    def spread(self, value: Any) -> list[tuple[Self, Any]]:
        """Pairs each tensor of a list with its part of a value, and any other tensor with the whole."""
        if not self.many:
            return [(self, value)]
        check_list_length(self.name, len(value))
        return [(self.member(index), one) for index, one in enumerate(value)]

    def layout(self, scope: Scope) -> int:
        usual = self.layouts[0] if self.layouts else TensorLayout.MLUOP_LAYOUT_ARRAY
        chosen: int = scope.get(f"{self.name}_layout", usual) if len(self.layouts) > 1 else usual
        return chosen

    def describe(self) -> str:
        facts = [f"Shape {self.pattern.describe(str)}.", f"Type {self._dtypes.describe(_spell_dtype)}."]
        if self.many:
            facts.insert(0, "A list of tensors of one type.")
        if self.layouts:
            facts.append(
                f"Layout {' or '.join(member_name(TensorLayout, layout) for layout in self.layouts)}."
            )
        if self.only_if:
            facts.append(f"Only if {self.only_if}.")
        return " ".join([*facts, "Optional."] if self.optional else facts)


class Input(Tensor):
    """A tensor that the operator reads.

    Where C wants an empty list for none, the array interfaces let a caller leave it out, if it says `may_omit`.
    `columns` says what a table's columns hold, for an input that comes with column names. It may map conditions on
    settings to alternatives. A bar separates forms that are both allowed, and `...` stands for any further columns.
    """

    def __init__(
        self, *arguments: Any, may_omit: bool = False, columns: str | Mapping[str, str] = "", **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.may_omit = may_omit
        self.columns = Cases({"else": columns} if isinstance(columns, str) else columns)
        self.required = not (may_omit or self.optional or self.only_if)
        """Whether the array interfaces always need it."""

    def usual_shape(self) -> tuple[int | None, int | None]:
        """The usual rank and last extent, or None for each. They complete the shape of a text file or an empty list."""
        patterns = [pattern for _, pattern in self.pattern.cases]
        fixed = [int(pattern.words[-1]) for pattern in patterns if pattern.words[-1].isdecimal()]
        return patterns[-1].rank, fixed[0] if fixed else None


class Inputs(Input):
    """A list of tensors of one type that the operator reads. An operator can have one such list.

    Each has the declared type and shape. Expressions see a tuple of specs, and a kernel a list of arrays.
    """

    many = True

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> tuple[TensorSpec, ...]: ...  # type: ignore[override]


class Output(Tensor):
    """A tensor that the operator writes.

    `valid` names the count (an output or a `HostCount`) of its defined entries along the axis `O`;
    the array interfaces cut it to that length and do not return the count. A `partial` output keeps
    its old contents in places, so the array interfaces start it at zero. They make an output only where
    it is `wanted`, if that is said, and keep a `hidden` one to themselves. When a call has nothing to run,
    they return it full of `blank`.
    """

    def __init__(
        self,
        dtype: Dtype | Mapping[str, Dtype],
        dims: str | Mapping[str, str],
        doc: str,
        *,
        valid: str | None = None,
        partial: bool = False,
        wanted: str | None = None,
        hidden: bool = False,
        blank: str = "0",
        **options: Any,
    ) -> None:
        super().__init__(dtype, dims, doc, **options)
        self.valid = valid
        self.partial = partial
        self.wanted = Expression(wanted) if wanted else self.only_if
        self.hidden = hidden
        self.blank = Expression(blank)

    def cut_axis(self, scope: Scope) -> int:
        """The axis that `valid` counts along: `O` if the shape has one, or else the first."""
        words = self.pattern(scope).words
        return words.index("O") if "O" in words else 0


class Outputs(Output):
    """A list of tensors of one type that the operator writes. The array interfaces make one for each of `shapes`."""

    many = True

    def __init__(self, *arguments: Any, shapes: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.shapes = Expression(shapes)

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> tuple[TensorSpec, ...]: ...  # type: ignore[override]


class Overwrites(Output):
    """The new contents of an input that C changes in place. It is no C parameter.

    The array interfaces leave their inputs alone, and give it memory of its own. So a kernel gets two arrays,
    which may be one.
    """

    def __init__(self, input: str, doc: str, *, only_if: str | None = None, hidden: bool = False) -> None:
        super().__init__(input, f"*{input}.dims", doc, only_if=only_if, hidden=hidden)
        self.input = input

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.pointer = name, self.input
        if (input := vars(owner)[self.input]).optional or input.only_if:
            self.wanted = Expression(f"{self.input} and ({self.only_if})" if self.only_if else self.input)

    def fields(self) -> list[Field]:
        return []

    def describe(self) -> str:
        return f"Shape and type as {self.input}, which the C function overwrites with it."


class Workspace(Parameter[None]):
    """Scratch memory of `size` bytes. Kernels use their own, but a device checks that it is there.

    `order` lists the C parameters, for the functions that have no size or put it first.
    """

    def __init__(self, size: str, *, order: str = "pointer size") -> None:
        super().__init__("Scratch memory of the size that the workspace query gives.")
        self.size = Expression(size)
        self._order = order.split()

    def fields(self) -> list[Field]:
        parts = {
            "pointer": Field(self.name, f"{self.name}_ptr", POINTER, self.doc),
            "size": Field(f"{self.name}_size", f"{self.name}_size", C_SIZE, f"The bytes in {self.name}."),
        }
        return [parts[part] for part in self._order]


class HostCount(Parameter[None]):
    """A number that the kernel returns, and that the C function waits for. It may store it in a descriptor."""

    def __init__(self, doc: str, *, stored_in: str = "", only_if: str = "True") -> None:
        super().__init__(doc)
        self.stored_in = stored_in
        self.only_if = Expression(only_if)


class ParameterList:
    """The parameters of a declaration, which are all that its rules know of it."""

    parameters: ClassVar[dict[str, Parameter[Any]]] = {}
    tensors: ClassVar[dict[str, Tensor]]
    pointers: ClassVar[list[str]]
    """The names of the parameters that point to device memory."""
    required: ClassVar[list[Field]]
    """The descriptors and host arrays that may not be NULL."""


def _dtype_source(dtype: Dtype) -> str:
    if isinstance(dtype, str):
        return f"{dtype}.dtype,"
    return "".join(f"{int(one)}," for one in (dtype if isinstance(dtype, tuple) else [dtype]))


def _spell_dtype(dtype: Dtype) -> str:
    if isinstance(dtype, str):
        return f"as {dtype}"
    return " or ".join(member_name(DataType, one) for one in (dtype if isinstance(dtype, tuple) else [dtype]))
