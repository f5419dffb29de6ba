"""The operator classes of megdnn_general.h."""

import textwrap
from typing import Any

from codegen import calls, python
from mlupool_proto.declare import Ints, Output, Overwrites, prose
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.parameters import Setting, Tensor
from mlupool_proto.libraries import catalog
from mlupool_proto.libraries.megdnn.operators import Indexers, MegDnnOperator

_IMPORTS = """\
from mlupool.megdnn.indexers import IndexDesc, IndexDescLayoutOnly
from mlupool.megdnn.operators import OperatorBase, ParamBase
from mlupool.megdnn.tensors import TensorLayout, TensorND, TensorShape, Workspace
"""
# The header's base classes, each before any base among the classes that derive from it.
_DERIVED = {
    "ArgmxxBase": "Argmax Argmin",
    "ConcatSplitBase": "Concat Split",
    "CorrelationBase": "Correlation CorrelationBackwardData1 CorrelationBackwardData2",
    "IndexingMultiAxisVecBase": "IndexingMultiAxisVec IndexingModifyMultiAxisVecBase",
    "IndexingModifyMultiAxisVecBase": "IndexingIncrMultiAxisVec IndexingSetMultiAxisVec",
    "IndexingOneHotBase": "IndexingOneHot IndexingSetOneHot",
    "IndexingRemapBase": "IndexingRemap IndexingRemapBackward",
    "MeshBase": "BatchedMeshBase NormalMeshBase",
    "BatchedMeshBase": "BatchedMeshIndexing BatchedMeshModifyBase",
    "BatchedMeshModifyBase": "BatchedIncrMeshIndexing BatchedSetMeshIndexing",
    "NormalMeshBase": "MeshIndexing NormalMeshModifyBase",
    "NormalMeshModifyBase": "IncrMeshIndexing SetMeshIndexing",
    "PaddingBase": "Padding PaddingBackward",
    "ParamPackConcatSplitBase": "ParamPackConcat",
    "TileRepeatBase": "RepeatBase TileBase",
    "RepeatBase": "Repeat RepeatBackward",
    "TileBase": "Tile TileBackward",
}
# Those that have members, and are written in megdnn/bases.py. The others are empty, and are generated.
_BY_HAND = ("IndexingMultiAxisVecBase", "MeshBase", "PaddingBase", "ParamPackConcatSplitBase")
_BASES = {name: base for base, names in _DERIVED.items() for name in names.split()}
# What the static `deduce_layout` calls the tensor and its IndexDesc, by the latter's name in `exec`.
_LAYOUT_NAMES = {"index": ("data", "index"), "desc": ("inp", "layouts")}


def render() -> dict[str, str]:
    operators = [one for one in catalog.operators("megdnn").values() if issubclass(one, MegDnnOperator)]
    classes = [_Class(operator) for operator in operators]
    exported = [name for one in classes if one.operator.by_hand is None for name in one.names]
    imports = (
        f"{_IMPORTS}from mlupool.megdnn.bases import {', '.join(_BY_HAND)}\n{python.import_enums(operators)}"
    )
    empty = [base for base in _DERIVED if base not in _BY_HAND]
    blocks = [f"class {base}({_BASES.get(base, 'OperatorBase')}): ...\n" for base in empty]
    blocks += [one.source() for one in classes]
    return calls.module("megdnn", "The operators of megdnn_general.h.", imports, exported + empty, blocks)


def _indented(*blocks: str) -> str:
    return textwrap.indent("\n".join(blocks), "    ")


class _Class:
    def __init__(self, operator: type[MegDnnOperator]) -> None:
        self.operator = operator
        self.names = operator.names or [operator.__name__]
        in_types = {f"{name}_{part}" for name in operator.tensors for part in ("scale", "zero_point")}
        self._indexers = next((one for one in operator.lists if isinstance(one, Indexers)), None)
        implied = in_types | {"axes"} if self._indexers else in_types
        passed = [
            one
            for one in operator.parameters.values()
            if isinstance(one, Tensor) or (isinstance(one, Setting) and one.offered)
            if one.fields() and one.name not in implied
        ]
        end = passed.index(calls.tensors(operator)[-1]) + 1
        self._arguments: list[Tensor | Setting[Any]] = passed[:end]
        self._fields = [one for one in passed[end:] if isinstance(one, Setting)]

    def source(self) -> str:
        operator, (name, *aliases) = self.operator, self.names
        enums = [
            f"{one.name.title().replace('_', '')} = {one.type.enum.__name__}"
            for one in self._fields
            if one.type.enum
        ]
        fields = "".join(calls.struct_field(one, one.name) for one in self._fields)
        param = _indented(f"declared = _{operator.__name__}", "", fields, *enums)
        members = [
            python.docstring(prose.c_paragraphs(operator)) + "\n",
            f"@dataclass\nclass Param(ParamBase):\n{param}",
            *enums,
            "param: Param\n",
            *([self._deduce_layout()] if self._can_deduce() else []),
            self._get_workspace_in_bytes(),
            self._exec(),
        ]
        others = "".join(f"{alias} = {name}\n" for alias in aliases if operator.by_hand is None)
        base = _BASES.get(operator.__name__, "OperatorBase")
        return f"class {name}({base}):\n{_indented(*members)}\n{others}"

    def _can_deduce(self) -> bool:
        """Whether there are new outputs, whose layouts follow from the inputs' and the param."""
        operator = self.operator
        options = [one for one in array_form(operator).settings if not one.fields() and one.default is None]
        in_place = any(isinstance(one, Overwrites) for one in operator.outputs.values())
        return operator.deducible and not (options or in_place or operator.host_count)

    def _signature(self, name: str, arguments: list[Tensor | Setting[Any]], kind: str, *more: str) -> str:
        parameters = [
            f"{one.name}: {'IndexDesc' if one is self._indexers else calls.annotation(one, kind)}"
            for one in arguments
        ]
        hidden = name in (self.operator.by_hand or ())
        return f"{'_' * hidden}{name}({', '.join(['self', *parameters, *more])})"

    def _deduce_layout(self) -> str:
        if self._indexers:
            data, index = _LAYOUT_NAMES[self._indexers.name]
            return "@classmethod\n" + python.function(
                f"deduce_layout(cls, {data}: TensorLayout, {index}: IndexDescLayoutOnly) -> TensorLayout",
                python.docstring(["Gives the layout of dst."]),
                f"return cls()._deduce(src={data}, {self._indexers.name}={index})[0]",
            )
        inputs = [one for one in self._arguments if not isinstance(one, Output)]
        outputs = list(self.operator.outputs)
        result = (
            "TensorLayout" if len(outputs) == 1 else f"tuple[{', '.join(['TensorLayout'] * len(outputs))}]"
        )
        return python.function(
            f"{self._signature('deduce_layout', inputs, 'TensorLayout')} -> {result}",
            python.docstring([f"Gives the layout of {' and of '.join(outputs)}."]),
            f"({', '.join(outputs)},) = self._deduce({python.keywords(one.name for one in inputs)})\n"
            f"return {', '.join(outputs)}",
        )

    def _get_workspace_in_bytes(self) -> str:
        signature = self._signature("get_workspace_in_bytes", self._arguments, "TensorLayout")
        if self._indexers:
            shape = "value" if "value" in self.operator.tensors else "dst"
            parameters = f"{shape}: TensorShape, axes: Sequence[int], nr_axes: int | None = None"
            signature = f"get_workspace_in_bytes(self, {parameters})"
        return python.function(f"{signature} -> int", python.docstring(["It needs none."]), "return 0")

    def _exec(self) -> str:
        operator, arguments = self.operator, self._arguments
        keywords = python.keywords(one.name for one in arguments)
        settings = [
            calls.array_key(one.name) if isinstance(one, Ints) else one.name
            for one in arguments
            if isinstance(one, Setting)
        ]
        if operator.host_count:
            result, body = "int", f"return int(self._launch(None, {keywords}))"
        else:
            slow_path = f"self._launch(key, {keywords})"
            result = "None"
            body = calls.fast_path(operator, "self.handle.queue", ["self.param.key", *settings], slow_path)
        signature = self._signature("exec", arguments, "TensorND", "workspace: Workspace | None = None")
        doc = python.docstring(
            ["Checks the call and queues it."], Args={one.name: calls.explain(one) for one in arguments}
        )
        return python.function(f"{signature} -> {result}", doc, body)
