"""The rows of a declaration's table of checks. They apply in order, and the first to fail decides."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from mlupool_proto.declare.expressions import Expression, Scope, member_name
from mlupool_proto.declare.parameters import Ints, ParameterList, Scalar, Tensor, Workspace
from mlupool_proto.types.enums import DataType, Status, TensorLayout
from mlupool_proto.types.tensors import TensorSpec

BAD_PARAM = Status.MLUOP_STATUS_BAD_PARAM
NOT_SUPPORTED = Status.MLUOP_STATUS_NOT_SUPPORTED


class Test(NamedTuple):
    """One condition that a rule makes of a call."""

    condition: str
    """An expression. It may also use `given(name)`, None for what the call lacks, and `define(name, value)`."""
    explain: Callable[[Scope], str | None]
    """Says why the condition failed. None means success with nothing to do."""
    of: str | None = None
    """The tensor without which there is nothing to test."""


class Rule:
    """A check of the parameters in `names`, or of all that it can apply to, made only `when`."""

    status = BAD_PARAM
    clears: tuple[str, ...] = ()
    summary: ClassVar[str]
    """What the rule asks, for the reference."""

    def __init__(self, names: str = "", *, status: Status | None = None, when: str | None = None) -> None:
        self.names = names.split()
        self.when = when
        if status is not None:
            self.status = status

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        raise NotImplementedError

    def describe(self) -> str:
        return self.summary + (f": {', '.join(self.names)}" if self.names else "")


class Required(Rule):
    """No required descriptor or host array is NULL. Every call gets this check first, so no declaration lists it."""

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        for name, key, _, _ in declared.required:
            yield Test(f"given({key!r}, 0) is not None", f"{name} is NULL, but is required".format_map)


class OfEachTensor(Rule):
    """A rule about single tensors. It skips those that a call lacks, and applies to each tensor of a list."""

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        for name in self.names or declared.tensors:
            tensor = declared.tensors[name]
            if condition := self._condition(tensor):
                explain = partial(self._explain, tensor)
                if tensor.many:
                    explain = partial(self._explain_member, tensor, Expression(condition))
                    condition = f"all(({condition}) for {name} in {name})"
                yield Test(condition, explain, name)

    def _condition(self, tensor: Tensor) -> str | None:
        raise NotImplementedError

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str | None:
        """What is wrong with the tensor, or None if the call succeeds here with nothing to do."""
        return None

    def _explain(self, tensor: Tensor, scope: Scope) -> str | None:
        fault = self._fault(tensor, scope[tensor.name], scope)
        return fault and f"{tensor.name} {fault}"

    def _explain_member(self, tensor: Tensor, condition: Expression, scope: Scope) -> str | None:
        member, spec = next(
            (member, spec)
            for member, spec in tensor.spread(scope[tensor.name])
            if not condition({**scope, "define": scope.setdefault, tensor.name: spec})
        )
        return self._explain(member, {**scope, member.name: spec})


class Need(Rule):
    """A condition must hold. `because` explains one that does not explain itself."""

    def __init__(self, condition: str, because: str = "", *, when: str | None = None) -> None:
        super().__init__(when=when)
        self.condition = Expression(condition)
        self.because = f" ({because})" if because else ""

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        rule = f"the rule is {self.condition}{self.because}"
        # A named dimension is no parameter, so the error names the tensor that defines it.
        labels = {
            word: f"{word} (an extent of {name})"
            for name, tensor in reversed(declared.tensors.items())
            for _, pattern in tensor.pattern.cases
            for word in pattern.words
            if word[0].isupper()
        }
        yield Test(self.condition.text, lambda scope: f"{self.condition.facts(scope, labels)}, but {rule}")

    def describe(self) -> str:
        return f"`{self.condition}`{self.because}"


class Supported(Need):
    """A condition must hold, or the status is NOT_SUPPORTED."""

    status = NOT_SUPPORTED


class DoneIf(Need):
    """Under a condition the call succeeds, and nothing runs."""

    status = Status.MLUOP_STATUS_SUCCESS

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        yield Test(f"not ({self.condition})", lambda _: None)

    def describe(self) -> str:
        return f"nothing to do if {super().describe()}"


class ClearIf(DoneIf):
    """Under a condition the call succeeds, and only fills some outputs with zeros, unless they are NULL."""

    def __init__(self, condition: str, outputs: str) -> None:
        super().__init__(condition)
        self.clears = tuple(outputs.split())

    def describe(self) -> str:
        return f"nothing to do but zero {' and '.join(self.clears)} if `{self.condition}`"


class DoneIfEmpty(OfEachTensor):
    status = Status.MLUOP_STATUS_SUCCESS
    summary = "nothing to do if a tensor is empty"

    def _condition(self, tensor: Tensor) -> str:
        return f"{tensor.name}.count"


class NotEmpty(DoneIfEmpty):
    """The library refuses an empty tensor. The array interfaces give an empty or zero result instead."""

    status = BAD_PARAM
    summary = "not empty"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str | None:
        return None if "on_arrays" in scope else f"has shape {spec.dims}, but must not be empty"


class Dtypes(OfEachTensor):
    summary = "types as declared"

    def _condition(self, tensor: Tensor) -> str:
        return f"{tensor.name}.dtype in {tensor.allowed_dtypes}"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        found, *wanted = (
            member_name(DataType, dtype) for dtype in (spec.dtype, *tensor.allowed_dtypes(scope))
        )
        return f"has dtype {found}, but here it must be {' or '.join(wanted)}"


class Layouts(OfEachTensor):
    summary = "layouts as declared"

    def _condition(self, tensor: Tensor) -> str | None:
        return f"{tensor.name}.layout in {tuple(map(int, tensor.layouts))}" if tensor.layouts else None

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        found, *wanted = (member_name(TensorLayout, layout) for layout in (spec.layout, *tensor.layouts))
        return f"has layout {found}, but it must be {' or '.join(wanted)}"


class Ranks(OfEachTensor):
    """Ranks match the patterns. List it only where a check with another status comes before `Shapes`."""

    summary = "ranks as declared"

    def _condition(self, tensor: Tensor) -> str:
        return tensor.pattern.source(lambda pattern: pattern.has_rank(tensor.name))

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        return tensor.pattern(scope).mismatch(spec.dims, scope)


class _Formulas(Ranks):
    def _condition(self, tensor: Tensor) -> str:
        return tensor.pattern.source(lambda pattern: pattern.formulas_hold(tensor.name))


class Shapes(Ranks):
    """Matches the shapes with their patterns, which defines the named dimensions for later rules."""

    summary = "shapes as declared"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        yield from super().tests(declared)
        yield from _Formulas(" ".join(self.names)).tests(declared)

    def _condition(self, tensor: Tensor) -> str:
        return tensor.pattern.source(lambda pattern: pattern.binds(tensor.name))


class Contiguous(OfEachTensor):
    status = NOT_SUPPORTED
    summary = "contiguous"

    def _condition(self, tensor: Tensor) -> str:
        return f"{tensor.name}.contiguous or not {tensor.name}.count"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        return f"has shape {spec.dims} and strides {spec.strides}, but must be contiguous"


class Countable(OfEachTensor):
    status = NOT_SUPPORTED
    summary = "fewer than 2^31 elements"

    def _condition(self, tensor: Tensor) -> str:
        return f"{tensor.name}.count < 2**31"

    def _fault(self, tensor: Tensor, spec: TensorSpec, scope: Scope) -> str:
        return f"has {spec.count} elements, but must have {self.summary}"


class JointlyDense(Rule):
    status = NOT_SUPPORTED
    summary = "all contiguous, or all in one gap-free order of the axes"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        names = self.names or list(declared.tensors)

        def explain(scope: Scope) -> str:
            found = " and ".join(f"{name} has strides {scope[name].strides}" for name in names)
            return f"{found}, but they must be {self.summary}"

        yield Test(f"jointly_dense({', '.join(names)})", explain)


class Pointers(Rule):
    """The tensors that are present, and a workspace whose size is not 0, have a pointer."""

    summary = "pointers not NULL"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        for name in self.names or declared.pointers:
            match declared.parameters[name]:
                case Tensor(many=True):
                    reason = f"a tensor of {name} is NULL, but must point to device memory"
                    held = f"all(pointer or not one.count for one, pointer in zip({name}, {name}_ptr))"
                    yield Test(held, reason.format_map)
                    continue
                case Tensor(bare=False):
                    excuse = f"{name} is None"
                case Workspace():
                    excuse = f"given('{name}_size') == 0"
                case _:
                    excuse = "False"
            reason = f"{name} is NULL, but must point to device memory"
            yield Test(f"given('{name}_ptr') != 0 or {excuse}", reason.format_map)


class InEnum(Rule):
    summary = "members of their enums"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        for name in self.names or declared.parameters:
            parameter = declared.parameters[name]
            if isinstance(parameter, Scalar) and (enum := parameter.type.enum):
                reason = f"{name} is {{{name}}}, but must be one of {', '.join(enum.__members__)}"
                yield Test(f"{name} in {tuple(map(int, enum))}", reason.format_map)


class Lengths(Rule):
    """Host arrays are long enough. As in C, entries past the declared length are not read."""

    summary = "host arrays of their declared lengths"

    def tests(self, declared: type[ParameterList]) -> Iterator[Test]:
        for name in self.names or declared.parameters:
            if isinstance(array := declared.parameters[name], Ints) and array.fields() and array.length:
                condition = f"len({name} := {name}[:{array.length}]) == {array.length}"
                yield Test(condition, partial(self._short, name, array.length))

    def _short(self, name: str, length: Expression, scope: Scope) -> str:
        return f"{name} has {len(scope[name])} entries, but must have {length(scope)}"
