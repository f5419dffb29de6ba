"""Makes a recorded call through the C-style API or the C libraries."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

from mlupool import cnrt, mluop
from mlupool_proto.libraries import catalog
from tests.support.c_style import ok
from tests.vectors.cases import current_name, in_parameters, null_outs

PYTHON = SimpleNamespace(**vars(cnrt) | vars(mluop))

_UNWRITTEN = 0xA5


@dataclass
class Outcome:
    status: mluop.mluOpStatus_t
    arguments: dict
    outs: dict


def constant(value):
    if isinstance(value, list):
        return [constant(entry) for entry in value]
    if isinstance(value, str):
        return getattr(mluop, value) if value.startswith("MLUOP_") else float(value)
    return value


class Caller:
    def __init__(self, api, arrays):
        self.api = api
        self.handle, self.queue = ok(api.mluOpCreate()), ok(api.cnrtQueueCreate())
        ok(api.mluOpSetQueue(self.handle, self.queue))
        self.arrays = arrays
        self.allocations = []
        self.plan_sizes = {}

    def call(self, function, args, own=None):
        """`own` is the descriptor that "self" stands for."""
        taken = in_parameters(function)
        values = {}
        for name in taken:
            if args[name] not in ("workspace", "workspace_size", "reservespace"):
                values[name] = own if args[name] == "self" else self._value(function, name, args, values)
        for name in set(taken) - set(values):
            size = self._size(function, args[name].removesuffix("_size"), values)
            values[name] = size if args[name].endswith("_size") else self._allocate(size)
        options = {"null": null} if (null := null_outs(function, args)) else {}
        reply = getattr(self.api, function)(*map(values.get, taken), **options)
        status, *outs = reply if isinstance(reply, tuple) else (reply,)
        outs = dict(zip([name for name in args if name not in taken], outs, strict=True))
        if function == "mluOpMakeFFTPlanMany":
            self.plan_sizes = outs
        return Outcome(status, values, outs)

    def download(self, pointer, size):
        data = np.empty(size, np.uint8)
        ok(self.api.cnrtMemcpy(data, pointer, size, cnrt.cnrtMemcpyDevToHost))
        return data

    def _value(self, function, name, args, values):
        match value := args[name]:
            case "handle":
                return self.handle
            case {"tensor": fields}:
                return self._tensor(fields)
            case {"descriptor": calls}:
                return self._descriptor(function, name, calls)
            case {"device": {"alias": other}}:
                return values[other]
            case {"device": fields}:
                return self._allocate(fields["bytes"], fields.get("init"))
            case [{"tensor": _}, *_]:
                return [self._tensor(entry["tensor"]) for entry in value]
            case [*_] if name in ("buf", "paddingFill"):
                return np.array(constant(value), bool if isinstance(value[0], bool) else np.float32)
        return constant(value)

    def _descriptor(self, function, name, calls):
        if calls and calls[0]["function"].startswith("mluOpCreate"):
            first, *calls = calls
            (made,) = self.call(first["function"], first["args"]).outs.values()
        else:
            kind = getattr(mluop, function).__annotations__[name].__args__[0]
            made = ok(getattr(self.api, f"mluOpCreate{kind.__name__}")())
        for call in calls:
            ok(self.call(call["function"], call["args"], made).status)
        return made

    def _size(self, function, what, values):
        if self.plan_sizes:
            return self.plan_sizes[f"{what}_size"]
        operator = next(one for one in catalog.operators().values() if one.c_name == current_name(function))
        query, names = operator.queries[0], {field.key: field.name for field in operator.fields}
        arguments = [values[names[field.key]] for field in operator.query_fields(query)]
        return ok(getattr(self.api, query.c_name)(self.handle, *arguments))

    def _allocate(self, size, init=None):
        pointer = ok(self.api.cnrtMalloc(size))
        self.allocations.append(pointer)
        if init:
            data = np.ascontiguousarray(self.arrays[init])
            ok(self.api.cnrtMemcpy(pointer, data, size, cnrt.cnrtMemcpyHostToDev))
        elif self.arrays:
            ok(self.api.cnrtMemset(pointer, _UNWRITTEN, size))
        return pointer

    def _tensor(self, fields):
        desc = ok(self.api.mluOpCreateTensorDescriptor())
        if fields:
            head = (
                desc,
                constant(fields["layout"]),
                constant(fields["dtype"]),
                len(fields["dims"]),
                fields["dims"],
            )
            if fields.get("strides") is None:
                ok(self.api.mluOpSetTensorDescriptor_v2(*head))
            else:
                ok(self.api.mluOpSetTensorDescriptorEx_v2(*head, fields["strides"]))
        if "onchip_dtype" in fields:
            ok(self.api.mluOpSetTensorDescriptorOnchipDataType(desc, constant(fields["onchip_dtype"])))
        return desc
