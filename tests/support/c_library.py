"""The C libraries through ctypes, behind the calling convention of the C-style API."""

import ctypes
import subprocess
from functools import partial

import numpy as np

from mlupool import cnrt, mluop
from mlupool.sdk.c_types import c_types
from mlupool.sdk.prototypes import signatures
from mlupool.sdk.signatures import Role
from tests.support.outside import program

_RESULTS = {
    "cnrtRet_t": cnrt.cnrtRet_t,
    "mluOpStatus_t": mluop.mluOpStatus_t,
    "const char *": ctypes.c_char_p,
    "size_t": ctypes.c_size_t,
    "void": None,
}
_ROOM = 16
_UNWRITTEN = b"\xa5"


class Libraries:
    """A function takes its in-parameters, and `null`: the places of the out-parameters to pass as NULL."""

    def __init__(self, sdk):
        self.loaded = {name: ctypes.CDLL(sdk / f"lib64/lib{name}.so") for name in ("cnrt", "mluops")}

    def __getattr__(self, name):
        setattr(self, name, function := partial(_call, signatures()[name], self._symbol(name)))
        return function

    def ready(self, name, *values):
        """The call with its arguments converted beforehand, for timing. It gives only its status."""
        return partial(self._symbol(name), *_converted(signatures()[name], values, ())[0])

    def _symbol(self, name):
        signature = signatures()[name]
        symbol = self.loaded[signature.library][name]
        symbol.restype = _RESULTS[signature.result]
        return symbol


def _converted(signature, values, null):
    values, arguments, outs = list(values), [], []
    for parameter in signature.parameters:
        ctype = c_types()[parameter.type].ctype
        if parameter.is_out:
            room = ctype * (1 if parameter.role is Role.OUT else _ROOM)
            arguments.append(None if len(outs) in null else room.from_buffer_copy(_unwritten(room)))
            outs.append((parameter.role, arguments[-1]))
        else:
            arguments.append(_argument(parameter.role, ctype, values.pop(0)))
    assert not values
    return arguments, outs


def _call(signature, symbol, *values, null=()):
    arguments, outs = _converted(signature, values, null)
    status = symbol(*arguments)
    if status:
        assert all(bytes(out) == _unwritten(out) for _, out in outs if out), "a failed call wrote a result"
        return (status, *[None] * len(outs)) if outs else status
    results = [out and (out[0] if role is Role.OUT else out[:]) for role, out in outs]
    return (status, *results) if outs else status


def _unwritten(room):
    return _UNWRITTEN * ctypes.sizeof(room)


def _argument(role, ctype, value):
    """An integer is an address, for any pointer."""
    if role is Role.VALUE:
        return ctypes.c_void_p(value.ctypes.data) if isinstance(value, np.ndarray) else ctype(value)
    if value is None or isinstance(value, int):
        return ctypes.c_void_p(value)
    if role is Role.ARRAY:
        return (ctype * len(value))(*value)
    places = [one if isinstance(one, ctype) else ctype(one) for one in value]
    return (ctypes.POINTER(ctype) * len(value))(*map(ctypes.pointer, places))


def build(sdk, source, output, *options):
    """Compiles and links a C program against the folder that `mlupool sdk` wrote."""
    libraries = [f"-I{sdk}/include", f"-L{sdk}/lib64", "-lmluops", "-lcnrt"]
    subprocess.run([program("cc"), source, *options, *libraries, "-o", output], check=True)
    return output
