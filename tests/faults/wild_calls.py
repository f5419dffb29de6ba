"""Deduced calls that start as an operator's example, and then have a few things wrong with them."""

from functools import cache

from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.examples import Example
from mlupool_proto.libraries import catalog
from mlupool_proto.protocol.deductions import Argument, Deduction
from mlupool_proto.protocol.plans import Plan
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import MAX_HOST_ARRAY, MAX_RANK
from mlupool_proto.v1.pool_pb2 import Call, Operand
from tests.support.inflation import enlarge
from tests.support.messages import SIGNED, UNSIGNED
from tests.support.raw import A, B, C

_INTEGERS = [*SIGNED, -2, 7, 100, 1 << 20, 1 << 40, 2**63 - 1, -(2**63)]
_TEXTS = ["", "1", "nan", "$0", "::0", "9" * 5000, "None," * 500, "\0", "..", "abs.abs", "megdnn.", "é" * 300]


@cache
def example_call(name):
    """Encoded. Its inputs are all at A, and its outputs from C up."""
    example = Example(catalog.find(name))
    inputs = [Argument(*one) for one in example.shapes.items()]
    settings = {key: value for key, value in example.settings.items() if value is not None}
    outputs = [C + (index << 40) for index in range(len(Plan(example.checked()).returned))]
    deduce = Deduction(array_form(example.operator), inputs, settings, []).to_message()
    operands = [{"address": address} for address in [A] * len(inputs) + outputs]
    return Call(deduce=deduce, operands=operands).SerializeToString()


def wild_call(rng, names=None):
    name = rng.choice(names or sorted(catalog.every_operator()))
    call, settings = Call.FromString(example_call(name)), array_form(catalog.find(name)).settings
    for change in rng.choices(_CHANGES, k=rng.choice([1, 1, 2, 3])):
        change(call, rng, rng.choice([one.name for one in settings] or ["none"]))
    call.deduce.reports_launch = rng.random() < 0.5
    return call


def _set(call, rng, setting):
    value = rng.choice(
        [
            {"integer": rng.choice(_INTEGERS)},
            {"integer": rng.choice(_INTEGERS)},
            {"real": rng.choice([0, 0.5, 1, -1, 1e300, float("inf"), float("nan")])},
            {"text": rng.choice(_TEXTS)},
            {"integers": rng.choices(_INTEGERS, k=rng.choice([0, 1, 2, 3, MAX_HOST_ARRAY]))},
        ]
    )
    call.deduce.settings.add(name=setting, **value)


def _bind(call, rng, setting):
    dims = rng.choice([[], [], [0], [1], [2], [3], [1, 1], [MAX_HOST_ARRAY], [1 << 20], [1 << 62, 0]])
    array = {
        "name": setting,
        "dtype": rng.choice([dtypes.INT32, dtypes.INT64, dtypes.FLOAT, 0]),
        "dims": dims,
    }
    call.deduce.bindings.add(array=array, length=rng.random() < 0.5, entry=rng.choice([None, None, 0, 1, 9]))
    call.operands.insert(len(call.deduce.inputs), Operand(address=B + 8 * rng.randrange(len(_INTEGERS))))


def binding_sources():
    """What the allocation at B may start with, for bindings to find."""
    return b"".join(one.to_bytes(8, "little", signed=True) for one in _INTEGERS)


def _reshape(call, rng, _):
    for one in rng.sample(call.deduce.inputs[:], min(len(call.deduce.inputs), rng.choice([1, 9]))):
        dims = one.dims[:]
        if dims and rng.random() < 0.6:
            dims[rng.randrange(len(dims))] = rng.choice([0, 0, 1, 2, -1])
        else:
            dims = rng.choices([0, 1, 2, 1 << 31, 2**63 - 1], k=rng.randrange(MAX_RANK + 2))
        one.dims[:] = dims


def _retype(call, rng, _):
    dtype = rng.randrange(-1, 20)
    for one in rng.sample(call.deduce.inputs[:], min(len(call.deduce.inputs), rng.choice([1, 9]))):
        one.dtype = dtype


def _rename(call, rng, _):
    if rng.random() < 0.3 or not (inputs := call.deduce.inputs):
        call.deduce.operator = rng.choice([*_TEXTS, "abs", "array.concat"])
        return
    operator = catalog.every_operator().get(call.deduce.operator)
    rng.choice(inputs).name = rng.choice(
        [*_TEXTS, *(operator.tensors if operator else ()), f"{inputs[0].name}[1]"]
    )


def _omit(call, rng, _):
    if parts := rng.choice([call.deduce.inputs, call.deduce.settings, call.operands]):
        del parts[index := rng.randrange(len(parts))]
        if parts is call.deduce.inputs and index < len(call.operands):
            del call.operands[index]


def _readdress(call, rng, _):
    operand = rng.choice([*call.operands, None]) or call.operands.add()
    operand.address, operand.data = rng.choice(UNSIGNED), bytes(rng.choice([0, 0, 4]))


def _enlarge(call, rng, _):
    enlarge(call.deduce, rng)


_CHANGES = [_set, _set, _set, _bind, _bind, _reshape, _reshape, _retype, _rename, _omit, _readdress, _enlarge]
