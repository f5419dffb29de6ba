"""Any job through any interface: as C-style calls on device pointers, in the NumPy API, or as a `mlupool run`."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import mlupool
from benchmarks.stretching import Job
from mlupool import ascend, cnrt, cvimath, kneron, megdnn, mluop
from mlupool.cvimath.tensors import DTYPES
from mlupool.launching.launches import launch
from mlupool.launching.tensors import DeviceTensor
from mlupool.tools.operator_names import dashed
from mlupool_proto.declare import Descriptor
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.parameters import Field
from mlupool_proto.declare.values import POINTER
from mlupool_proto.libraries.cvimath.operators import Scratch, Table
from mlupool_proto.libraries.megdnn.operators import Indexers
from mlupool_proto.types import dtypes
from mlupool_proto.types.tensors import TensorSpec
from tests.support.c_style import ok

Call = Callable[[], Any]

_FORMATS = {dtype: fmt for fmt, dtype in DTYPES.items()}
TABLE = np.linspace(0.25, 1, 256).reshape(1, 1, 32, 8).astype(dtypes.to_numpy(dtypes.BFLOAT16))
"""Stands in for each of cvimath's tables."""


class Python:
    """The C-style API, with the methods of the tests' `Libraries`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(cnrt if name.startswith("cnrt") else mluop, name)

    def ready(self, name: str, *values: Any) -> Call:
        return partial(getattr(self, name), *values)


class Caller:
    """A queue and a handle. What it allocates stays until the context ends."""

    def __init__(self, api: Any) -> None:
        self.api = api
        self.queue, self.handle = ok(api.cnrtQueueCreate()), ok(api.mluOpCreate())
        ok(api.mluOpSetQueue(self.handle, self.queue))
        self.sync = api.ready("cnrtQueueSync", self.queue)

    def place(self, job: Job) -> dict[str, Any]:
        """The job's arguments, with its tensors and workspaces on the device. `x_ptr` is the pointer to `x`."""
        scope = dict(vars(job.call))
        for name, spec in job.call.specs.items():
            pointer = f"{job.call.tensors[name].pointer}_ptr"
            if name in job.arrays or scope[pointer] == 1:  # An output may lie on its input.
                scope[pointer] = self.allocate(spec.bytes, job.arrays.get(name))
        for workspace in job.operator.workspaces:
            scope[f"{workspace.name}_size"] = size = max(1, int(workspace.size(scope)))
            scope[f"{workspace.name}_ptr"] = self.allocate(size)
        return scope

    def calls(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        """What a program does for each launch: it asks for the workspace's size, launches and waits."""
        return [*getattr(self, f"_{job.operator.library.name}")(job, scope), self.sync]

    def allocate(self, size: int, content: np.ndarray | None = None) -> int:
        pointer: int = ok(self.api.cnrtMalloc(max(1, size)))
        if content is not None:
            ok(
                self.api.cnrtMemcpy(
                    pointer, content.reshape(-1).view(np.uint8), size, cnrt.cnrtMemcpyHostToDev
                )
            )
        return pointer

    def describe(self, spec: TensorSpec) -> Any:
        desc = ok(self.api.mluOpCreateTensorDescriptor())
        ok(self.api.mluOpSetTensorDescriptor_v2(desc, spec.layout, spec.dtype, spec.rank, spec.dims))
        if spec.onchip_dtype:
            ok(self.api.mluOpSetTensorDescriptorOnchipDataType(desc, spec.onchip_dtype))
        return desc

    def _mluop(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        operator = job.operator
        values = {field.key: self._argument(field, scope[field.key]) for field in operator.fields}
        taken = {query.c_name: operator.query_fields(query) for query in operator.queries[:1]}
        return [
            self.api.ready(name, self.handle, *(values[field.key] for field in own))
            for name, own in (taken | {operator.c_name: operator.fields}).items()
        ]

    def _argument(self, field: Field, value: Any) -> Any:
        if isinstance(value, TensorSpec):
            return self.describe(value)
        if not isinstance(value, Descriptor):
            return (value or None) if field.type is POINTER else value
        desc = ok(getattr(self.api, f"mluOpCreate{type(value).__name__}")())
        values = [self._argument(one, vars(value)[one.key]) for one in value.fields]
        if value.setter:
            ok(getattr(self.api, value.setter)(desc, *values))
        elif not value.starts_set:
            reserve, _ = ok(self.api.mluOpMakeFFTPlanMany(self.handle, desc, *values[:-1]))
            ok(self.api.mluOpSetFFTReserveArea(self.handle, desc, self.allocate(reserve)))
        return desc

    def _array(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        """This library has no C-style module, but the protocol launches its operators on pointers as it does any."""
        operator = job.operator
        arguments = {
            name: _value(name, job, scope, lambda pointer, spec: DeviceTensor(spec, pointer))
            for name in operator.parameters
        }

        def call() -> None:
            """Drops the count that a mask gives, which would pass for a status."""
            launch(operator, self.queue, None, arguments)

        return [call]

    def _ascend(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        function = getattr(ascend, job.operator.c_name)
        tensors = _arguments(function, job, scope, lambda pointer, spec: ascend.Tensor(pointer, spec.dims))
        return [partial(function, **tensors, queue=self.queue)]

    def _kneron(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        function, kind = (getattr(kneron, job.operator.c_name + end) for end in ("", "Attribute"))
        tensors = _arguments(function, job, scope, lambda pointer, spec: kneron.C_Tensor(pointer, spec.dims))
        return [partial(function, _struct(kind, scope), **tensors, queue=self.queue)]

    def _megdnn(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        kind = getattr(megdnn, job.operator.__name__)
        operator = kind(megdnn.Handle(self.queue), _struct(kind.Param, scope))
        arguments = _arguments(operator.exec, job, scope, _tensor_nd)
        for one in job.operator.lists:
            if isinstance(one, Indexers):
                arguments[one.name] = list(map(megdnn.AxisIndexer, scope["axes"], arguments[one.name]))
        if kind is megdnn.CondTake:
            size = operator.get_workspace_in_bytes(arguments["data"].layout)
            arguments["workspace"] = megdnn.Workspace(self.allocate(size), size)
        return [partial(operator.exec, **arguments)]

    def _cvimath(self, job: Job, scope: dict[str, Any]) -> list[Call]:
        function, context = getattr(cvimath, job.operator.c_name), cvimath.cvk_context_t(self.queue)
        kind = cvimath.cvk_tg_t if function is cvimath.cvm_bf16_fp32 else cvimath.cvk_tl_t

        def tensor(pointer: int, spec: TensorSpec) -> Any:
            return kind(pointer, _four_axes(spec), _FORMATS[spec.dtype])

        arguments = _arguments(function, job, scope, tensor)
        for name, one in job.operator.parameters.items():
            if isinstance(one, Table):
                arguments[name] = kind(self.allocate(TABLE.nbytes, TABLE), TABLE.shape, cvimath.CVK_FMT_BF16)
            elif isinstance(one, Scratch) or arguments.get(name, ...) is None:
                spec = next(iter(job.call.specs.values()))
                arguments[name] = tensor(scope[f"{name}_ptr"] or self.allocate(spec.bytes), spec)
        pointers = [scope[f"{name}_ptr"] for name in job.operator.pointers]
        if function is cvimath.cvm_gemm:
            sides = scope["M"], scope["K"], scope["N"]
            return [partial(function, context, *pointers, *sides, cvimath.CVK_FMT_BF16)]
        if function is cvimath.cvm_s2s_fp32_bf16:
            shape = 1, 1, scope["gaddr_fp32"].count, 2
            return [partial(function, context, pointers[0], shape, pointers[1], shape, cvimath.CVK_FMT_BF16)]
        return [partial(function, context, **arguments)]


def _arguments(
    function: Callable[..., Any], job: Job, scope: dict[str, Any], tensor: Callable[[int, TensorSpec], Any]
) -> dict[str, Any]:
    """Those of the function's parameters that the declaration has."""
    names = inspect.signature(function).parameters
    return {name: _value(name, job, scope, tensor) for name in names if name in job.operator.parameters}


def _value(name: str, job: Job, scope: dict[str, Any], tensor: Callable[[int, TensorSpec], Any]) -> Any:
    if name not in job.operator.tensors:
        return scope.get(name)
    if job.operator.tensors[name].many:
        return [tensor(scope[f"{name}[{index}]_ptr"], spec) for index, spec in enumerate(scope[name])]
    return scope[name] and tensor(scope[f"{name}_ptr"], scope[name])


def _struct(kind: Any, scope: dict[str, Any]) -> Any:
    return kind(**{one.name: scope[name] for one in fields(kind) if (name := one.name.rstrip("_")) in scope})


def _tensor_nd(pointer: int, spec: TensorSpec) -> megdnn.TensorND:
    name = dtypes.to_numpy(spec.dtype).name
    dtype = next(megdnn.DType(one) for one in megdnn.DTypeEnum if one.name.lower() == name)
    return megdnn.TensorND(pointer, megdnn.TensorLayout(spec.dims, dtype))


def _four_axes(spec: TensorSpec) -> tuple[int, ...]:
    return (1,) * (4 - spec.rank) + spec.dims


def status_in(reply: Any) -> int:
    """0 for success, and for a function that returns no status."""
    status = reply[0] if type(reply) is tuple and isinstance(reply[0], Enum) else reply
    return int(status) if isinstance(status, int) else 0


def method(pool: mlupool.Pool, job: Job, place: Callable[[np.ndarray], Any]) -> Call:
    inputs = array_form(job.operator).gather({name: place(array) for name, array in job.arrays.items()})
    return partial(pool.operator(job.operator.full_name), **inputs, **job.example.settings)


def run_arguments(job: Job, folder: Path) -> list[str]:
    """Saves the inputs in the folder, and gives the words of a `mlupool run` that writes out.npz there."""
    options = [_option(dashed(name), value) for name, value in job.example.settings.items()]
    for index, (key, array) in enumerate(job.arrays.items()):
        # NumPy's files lack bfloat16, and float32 holds it exactly.
        np.save(
            file := folder / f"{index}.npy", array.astype(np.float32) if array.dtype.kind == "V" else array
        )
        options.append(f"--{dashed(key.partition('[')[0])}={file}")
    return ["run", job.operator.full_name, f"-o{folder}/out.npz", *options]


def _option(flag: str, value: Any) -> str:
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    return f"--{flag}={getattr(value, 'name', None) or ','.join(map(str, np.ravel(value)))}"
