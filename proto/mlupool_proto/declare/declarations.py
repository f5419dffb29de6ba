"""Operators and their descriptors. A class is a declaration; an instance is one call, checked."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

from google.protobuf import any_pb2
from google.protobuf.message import Message

from mlupool_proto.declare import libraries
from mlupool_proto.declare.expressions import VOCABULARY, Expression, Scope, member_name, new_scope
from mlupool_proto.declare.libraries import MLUOP, Library
from mlupool_proto.declare.messages import Codec
from mlupool_proto.declare.parameters import (
    Extended,
    Field,
    HostCount,
    Inputs,
    Ints,
    Output,
    Overwrites,
    Parameter,
    ParameterList,
    Tensor,
    Workspace,
)
from mlupool_proto.declare.rules import NOT_SUPPORTED, Required, Rule
from mlupool_proto.declare.tables import Table
from mlupool_proto.declare.values import POINTER, POINTERS, ValueType, check_list_length, unchanged
from mlupool_proto.encoding import wire
from mlupool_proto.types.enums import DataType, Status
from mlupool_proto.types.errors import Refused
from mlupool_proto.types.limits import MAX_RANK
from mlupool_proto.types.models import Model
from mlupool_proto.types.tensors import Shape, TensorSpec, jointly_dense, tensor_spec
from mlupool_proto.v1.launch_pb2 import Launch

_LAUNCH_FIELDS = {field.name: field.number for field in Launch.DESCRIPTOR.fields}


class Declaration(ParameterList):
    """Parameters and a table of checks. An instance's attributes are the scope of its expressions."""

    checks: ClassVar[Sequence[Rule]] = ()

    all_checks: ClassVar[Sequence[Rule]]
    library: ClassVar[Library]
    """The library in whose folder it is declared."""
    fields: ClassVar[list[Field]]
    """The C parameters."""
    message_fields: ClassVar[list[Field]]
    """The C parameters, and a field for each setting in `extended`."""
    extended: ClassVar[list[Extended[Any]]]
    _table: ClassVar[Table | None]
    """`all_checks`, compiled on first use."""
    _codec: ClassVar[Codec | None]

    def __init_subclass__(cls) -> None:
        folder = next((name for name in cls.__module__.split(".") if name in libraries.names()), MLUOP)
        cls.library = libraries.library(folder)
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Parameter)}
        cls.parameters = own or cls.parameters
        cls.fields = [field for parameter in cls.parameters.values() for field in parameter.fields()]
        cls.extended = [one for one in cls.parameters.values() if isinstance(one, Extended)]
        cls.message_fields = cls.fields + [one.message_field() for one in cls.extended]
        cls.tensors = {name: value for name, value in cls.parameters.items() if isinstance(value, Tensor)}
        cls.pointers = [field.name for field in cls.fields if field.type in (POINTER, POINTERS)]
        cls.all_checks, cls._table, cls._codec = cls.checks, None, None
        excused = {name for name, tensor in cls.tensors.items() if tensor.optional or tensor.only_if}
        cls.required = [
            field
            for field in cls.fields
            if field.key not in excused
            if field.type.is_message or isinstance(cls.parameters.get(field.key), Ints)
        ]

    def __init__(self, scope: Scope) -> None:
        self.__dict__ = scope

    def encode(self) -> bytes:
        """This call as its encoded message."""
        return (self._codec or self._make_codec()).encode(vars(self))

    @classmethod
    def decode(cls, message: Message) -> Scope:
        """The values in a message, not yet checked."""
        return (cls._codec or cls._make_codec()).decode(message)

    @classmethod
    def _make_table(cls) -> Table:
        present = [field.key for field in cls.fields if field in cls.required or field.type is POINTER]
        cls._table = Table(cls, [Required(), *cls.all_checks], present)
        return cls._table

    @classmethod
    def _make_codec(cls) -> Codec:
        """Runs at first use, as the generator loads the declarations before their messages exist."""
        cls._codec = Codec(getattr(cls.library.launch_messages(), cls.__name__), cls.message_fields)
        return cls._codec


class Descriptor(Declaration):
    """Settings that C keeps in an object. Its parameters are those of the function `setter`."""

    setter: ClassVar[str | None] = None
    """The C function that sets it. None if that takes other parameters, and so is written by hand."""
    argument: ClassVar[str] = "desc"
    """What the C functions call the object."""
    c_tag: ClassVar[str | None] = None
    """The struct that C's pointer names, unless it is `mluOpXStruct` for `XDescriptor`."""
    create_null: ClassVar[Status] = Status.MLUOP_STATUS_BAD_PARAM
    destroy_argument: ClassVar[str | None] = None
    destroy_null: ClassVar[Status] = Status.MLUOP_STATUS_BAD_PARAM
    starts_set: ClassVar[bool] = False
    """Whether a new object holds the parameters' defaults. Otherwise it must be set before use."""

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        """The descriptor with these values: the same object as last time, if that was recent."""
        given = tuple(values[field.key] for field in cls.fields)
        given += tuple(values.get(field.key, False) for field in cls.message_fields[len(given) :])
        text = repr(given)
        check = _checked_descriptor if len(text) <= _CACHED_CHARACTERS else _checked_descriptor.__wrapped__
        descriptor: Self = check(cast(type, cls), given, text)
        return descriptor

    def regions(self) -> list[tuple[str, int, int]]:
        """The device memory that the descriptor points to, as (name, pointer, bytes)."""
        return []


# The cache serves every tenant and counts against none, so it keeps no descriptor with long host arrays.
_CACHED_CHARACTERS = 2048


@lru_cache(maxsize=1024)
def _checked_descriptor(declared: type[Descriptor], values: tuple[Any, ...], text: str) -> Any:
    """`text` is the values' repr. It is only there for the cache, which would take -0.0 for 0.0."""
    keys = [field.key for field in declared.message_fields]
    scope = new_scope(dict(zip(keys, values, strict=True)))
    for setting in declared.extended:
        setting.unpack(scope)
    (declared._table or declared._make_table()).run(scope)
    return declared(scope)


D = TypeVar("D", bound=Descriptor)


class Uses(Parameter[D]):
    """An operator descriptor. The operator's expressions can name its parameters."""

    def __init__(self, declared: type[D]) -> None:
        super().__init__("The operator's settings.")
        self.declared = declared

    def fields(self) -> list[Field]:
        declared = self.declared
        kind = ValueType(
            declared.__name__,
            f"{declared.__name__} | None",
            convert=unchanged,
            encode=lru_cache(maxsize=64)(declared.encode),
            decode=lambda message: declared.checked(declared.decode(message)),
            is_message=True,
        )
        return [Field(self.name, self.name, kind, self.doc)]


class Query(NamedTuple):
    """The C function that gives a workspace's size."""

    c_name: str
    takes: str
    """The operator's parameters that it has, in its own order; `x:x_desc` where it has another C name."""
    checks: Sequence[Rule] = ()
    """Checks beyond that of NULL descriptors. They skip the tensors and pointers that the query lacks."""
    old_name: str | None = None
    """A deprecated spelling."""
    optional: str = ""
    """The tensors whose descriptors it does not need after all."""
    old_takes: str | None = None
    """What the deprecated spelling has, if it lacks some parameters. They are then 0."""
    checks_size_last: bool = False
    """Whether C's pointer to the size is checked after all else, and so not in an empty call."""


class Spelling(NamedTuple):
    """An older C function that stands for an operator."""

    c_name: str
    takes: str | None = None
    """The operator's parameters that it has, in its own order, unless it has them all."""
    implies: Mapping[str, int] = {}
    """The values of the parameters that it lacks, unless they are NULL or 0."""
    deprecated: bool = True


class Operator(Declaration):
    """A function of a library that launches work. Its docstring is its manual entry.

    In a checked call, `tensors`, `outputs` and `pointers` have each tensor of a list in place of the list.
    """

    c_name: ClassVar[str]
    """Defaults to the library's prefix and the class name."""
    python_name: ClassVar[str]
    """Defaults to the class name in snake case."""
    input_checks: ClassVar[Sequence[Rule]] = ()
    """Refusals that need no output. They come before `checks`, and before outputs are deduced."""
    queries: ClassVar[Sequence[Query]] = ()
    spellings: ClassVar[Sequence[Spelling]] = ()
    deduce: ClassVar[Mapping[str, str]] = {}
    """For the array interfaces, the named dimensions that only outputs have."""
    gradients: ClassVar[Mapping[str, str]] = {}
    """For automatic differentiation: the names of one or more inputs, and an expression for their gradients.

    It calls backward operators by their Python names, and can use `torch`. Tensors are PyTorch's, and `grad_y` is the
    gradient of the output `y`. A setting that a call leaves out gets this operator's setting or dimension of that name.
    """
    flops: ClassVar[str]
    worst_flops: ClassVar[str | None] = None
    """A bound on the kernel's cost from the shapes and settings alone, whatever the data.

    Write `worst_flops = flops` where `flops` is such a bound. Without one, no launch runs in the device's own process.
    """
    device_flops: ClassVar[str | None] = None
    """Replaces `flops` in the timing model, where the hardware's algorithm does more work than the kernel here."""
    on_matrix_unit: ClassVar[bool] = False
    example: ClassVar[Mapping[str, Any]] = {}
    """What a typical call has, where the defaults of `declare/examples.py` would not do.

    A dimension or setting maps to its value, and an input to its elements. Text is an expression over the
    earlier entries; for elements it can also use `random`, `shape` and `declare/contents.py`. An optional
    input is left out unless it has an entry, which may be None. A list of inputs needs `<name>_shapes`.
    """
    in_place: ClassVar[Sequence[str]] = ()
    """The inputs whose pointer an output may have too. The sanitizer reports any other overlap."""
    only_moves: ClassVar[bool] = False
    """Whether each float written is an input's, a setting or 0. Such an operator never sets the float status."""
    overflow_bits: ClassVar[int | None] = None
    """The finite 16-bit float that it gives in place of infinity, if any. That too sets the float status."""
    uses_float_status: ClassVar[bool] = False
    """Whether its kernel takes the context's float status after the tensors. Its checks must keep it tiny."""
    differences: ClassVar[Sequence[str]] = ()
    """Where every interface departs from the real library, and the library's conventions that all keep.

    A quirk that makes a result wrong belongs in a `Vendor` setting instead.
    """
    documented: ClassVar[Sequence[str]] = ()
    inferred: ClassVar[Sequence[str]] = ()
    """Where the real library could not be run: what its vendor says, and what is only the likeliest reading."""

    full_name: ClassVar[str]
    """Such as "kneron.roll". An operator of MLU-OPS has its `python_name` alone."""
    lists: ClassVar[list[Tensor]]
    uses: ClassVar[list[Uses[Any]]]
    outputs: ClassVar[dict[str, Output]]
    workspaces: ClassVar[list[Workspace]]
    host_count: ClassVar[HostCount | None]
    _pointer_keys: ClassVar[list[str]]
    _conditional: ClassVar[list[tuple[str, Expression]]]
    """The tensors that have an `only_if`."""
    _has_extras: ClassVar[bool]
    """Whether `_unpack` or `_spread_lists` has anything to do."""

    device: Model
    idle: bool
    """Whether the checks found that there is nothing to run."""
    clears: tuple[str, ...]
    """The outputs to fill with zeros, if the checks found that there is nothing else to do."""
    specs: dict[str, TensorSpec]
    """The tensors that the call has, or only those that it `clears`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own, parameters = vars(cls), cls.parameters.values()
        folder = cls.library.name
        cls.c_name = own.get("c_name", cls.library.prefix + cls.__name__)
        cls.python_name = own.get("python_name", snake_case(cls.__name__))
        cls.full_name = cls.python_name if folder == MLUOP else f"{folder}.{cls.python_name}"
        cls.all_checks = (*cls.input_checks, *cls.checks)
        cls.lists = [tensor for tensor in cls.tensors.values() if tensor.many]
        assert sum(isinstance(tensor, Inputs) for tensor in cls.lists) <= 1, "one list of inputs at most"
        cls.uses = [parameter for parameter in parameters if isinstance(parameter, Uses)]
        cls.outputs = {name: tensor for name, tensor in cls.tensors.items() if isinstance(tensor, Output)}
        cls.workspaces = [parameter for parameter in parameters if isinstance(parameter, Workspace)]
        cls._pointer_keys = [f"{name}_ptr" for name in cls.pointers]
        cls._conditional = [(name, tensor.only_if) for name, tensor in cls.tensors.items() if tensor.only_if]
        cls._has_extras = bool(cls.extended or cls.uses or cls._conditional or cls.lists)
        cls.host_count = next(
            (parameter for parameter in parameters if isinstance(parameter, HostCount)), None
        )

    @classmethod
    def checked(cls, values: Mapping[str, Any], device: Model, on_arrays: bool = False) -> Self:
        """Makes the library's checks, in its order, or with `on_arrays` the array interfaces'. Raises Refused."""
        scope = {**values, "__builtins__": VOCABULARY, "device": device}
        if on_arrays:
            scope["on_arrays"] = True
        if cls._has_extras:
            cls._unpack(scope)
            if cls.lists:
                cls._spread_lists(scope)
        clears: tuple[str, ...] = ()
        if (ended := (cls._table or cls._make_table()).run(scope)) and not on_arrays:
            clears = tuple(name for name in ended.clears if scope[f"{name}_ptr"])
        scope["clears"] = clears
        scope["idle"] = idle = ended is not None and not clears
        scope["specs"] = specs = {}
        call = cls(scope)
        for name, tensor in call.tensors.items():
            if name not in scope:
                # On arrays, even a call with nothing to run has each output that its caller sees.
                is_needed = not ended or name in clears or (on_arrays and scope[f"{tensor.pointer}_ptr"])
                scope[name] = cls._implied_spec(tensor, scope) if is_needed else None
            elif tensor.optional and not (ended or scope[f"{name}_ptr"]):
                scope[name] = None
            if (spec := scope[name]) is not None and (not clears or name in clears):
                specs[name] = spec
                if not spec.is_sound and (on_arrays or not idle):
                    raise _unsound(name, spec)
        return call

    @staticmethod
    def works_in_place(input: TensorSpec, output: TensorSpec) -> bool:
        """For an input of `in_place`: whether each of the output's elements is where the input's is."""
        return input.bytes == output.bytes and (
            input.strides == output.strides or jointly_dense(input, output)
        )

    def encode_launch(self) -> bytes:
        """This call as an encoded Launch."""
        encoded = (self._codec or self._make_codec()).encode(self.__dict__)
        if number := _LAUNCH_FIELDS.get(self.full_name):
            return wire.opening(number, len(encoded)) + encoded
        type_url = f"type.googleapis.com/{self.library.package}.{type(self).__name__}"
        packed = any_pb2.Any(type_url=type_url, value=encoded)
        return wire.field(Launch.OTHER_FIELD_NUMBER, packed.SerializeToString())

    def to_launch(self) -> Launch:
        return Launch.FromString(self.encode_launch())

    @classmethod
    def addresses(cls, values: Mapping[str, Any]) -> list[int]:
        """The pointers among a call's values, in the order of a checked call's `pointers`."""
        found = []
        for key in cls._pointer_keys:  # For so few, a loop is faster than a comprehension or `map`.
            found.append(values[key])
        if not cls.lists:
            return found
        return [one for value in found for one in (value if isinstance(value, tuple) else [value])]

    @classmethod
    def workspace_bytes(cls, query: Query, values: Mapping[str, Any], device: Model) -> int:
        excused = [name for name in query.optional.split() if values[name] is None]
        scope = new_scope({key: value for key, value in values.items() if key not in excused})
        scope["device"] = device
        cls._unpack(scope)
        if _query_table(cast(type, cls), query.c_name).run(scope):
            return 0
        return max(0, int(cls.workspaces[0].size(scope)))

    @classmethod
    def query_fields(cls, query: Query) -> list[Field]:
        by_key = {field.key: field for field in cls.fields}
        taken = [word.partition(":") for word in query.takes.split()]
        return [by_key[key]._replace(name=name or by_key[key].name) for key, _, name in taken]

    @classmethod
    def spelling_fields(cls, spelling: Spelling) -> list[Field]:
        names = spelling.takes.split() if spelling.takes else cls.parameters
        return [field for name in names for field in cls.parameters[name].fields()]

    @classmethod
    def declared_spec(cls, tensor: Tensor, scope: Scope, shape: Shape | None = None) -> TensorSpec:
        """The contiguous tensor that a declaration stands for, once its dimensions are known."""
        dtype = scope.get(f"{tensor.name}_dtype") or tensor.allowed_dtypes(scope)[0]
        shape = tensor.pattern(scope).shape(scope) if shape is None else tuple(shape)
        return tensor_spec(tensor.layout(scope), dtype, shape, None, 0)

    @classmethod
    def complete(cls, scope: Scope) -> None:
        """For the array interfaces, adjusts what was deduced where the declaration cannot say it."""

    @classmethod
    def _spread_lists(cls, scope: Scope) -> None:
        """Makes each tensor of a list a parameter of the call, so that little else need know of lists."""
        members: dict[str, list[Tensor]] = {}
        for tensor in cls.lists:
            name, specs, pointers = tensor.name, scope[tensor.name], scope[f"{tensor.name}_ptr"]
            check_list_length(name, len(specs))
            if len(pointers) != len(specs):
                raise Refused(f"{name} has {len(specs)} descriptors, but {len(pointers)} pointers")
            members[name] = [tensor.member(index) for index in range(len(specs))]
            for member, spec, pointer in zip(members[name], specs, pointers, strict=True):
                if spec.dtype != specs[0].dtype:
                    found, first = (member_name(DataType, one.dtype) for one in (spec, specs[0]))
                    raise Refused(f"{member.name} has dtype {found}, but {name}[0] has {first}")
                scope[member.name], scope[f"{member.name}_ptr"] = spec, pointer
        tensors = {one.name: one for name, whole in cls.tensors.items() for one in members.get(name, [whole])}
        scope["tensors"] = tensors
        scope["outputs"] = {name: one for name, one in tensors.items() if isinstance(one, Output)}
        scope["in_place"] = [name for name, one in tensors.items() if (one.member_of or name) in cls.in_place]
        scope["pointers"] = [
            one.name for name in cls.pointers for one in members.get(name, [cls.parameters[name]])
        ]

    @classmethod
    def _implied_spec(cls, tensor: Tensor, scope: Scope) -> TensorSpec | None:
        """The spec of a tensor that has no descriptor."""
        if tensor.only_if and not tensor.only_if(scope):
            return None
        return scope[tensor.input] if isinstance(tensor, Overwrites) else cls.declared_spec(tensor, scope)

    @classmethod
    def _unpack(cls, scope: Scope) -> None:
        """Adds the extended settings and the descriptors' values, and drops tensors whose `only_if` is false."""
        for setting in cls.extended:
            setting.unpack(scope)
        for parameter in cls.uses:
            if (descriptor := scope.get(parameter.name, ...)) is None:
                raise Refused(f"{parameter.name} is NULL, but is required")
            if descriptor is not ...:
                scope.update(vars(descriptor))
        for name, only_if in cls._conditional:
            if name in scope:
                if not only_if(scope):
                    scope[name] = None
                elif scope[name] is None:
                    raise Refused(f"the descriptor of {name} is NULL, but is required when {only_if}")


@cache
def _query_table(operator: type[Operator], c_name: str) -> Table:
    checks = next(query.checks for query in operator.queries if query.c_name == c_name)
    return Table(operator, [Required(), *checks])


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()


def _unsound(name: str, spec: TensorSpec) -> Refused:
    """The refusal of an impossible shape, on which the real library would run and read memory at random."""
    if spec.rank > MAX_RANK:
        return Refused(f"{name} has rank {spec.rank}, but it must be at most {MAX_RANK}", NOT_SUPPORTED)
    return Refused(f"{name} has shape {spec.dims}, but no extent may be negative")
