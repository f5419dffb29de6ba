"""Turns the numbers that a C function was called with into a call of the C-style API, and stores its results."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from mlupool import cnrt, mluop
from mlupool.cnrt.statuses import runtime_call
from mlupool.mluop.statuses import library_call
from mlupool.sdk import host
from mlupool.sdk.c_types import c_types
from mlupool.sdk.signatures import Parameter, Role, Signature
from mlupool_proto.types.errors import Refused


def python_function(signature: Signature) -> Callable[..., Any]:
    function: Callable[..., Any] = getattr(cnrt if signature.library == "cnrt" else mluop, signature.name)
    return function


def handler(signature: Signature) -> Callable[..., int]:
    """What C calls, with a number for each parameter."""
    if any(parameter.role is not Role.VALUE for parameter in signature.parameters):
        return _WithHostMemory(signature)
    return _on_words(signature, "function({}) or 0")


def _on_words(signature: Signature, expression: str) -> Callable[..., Any]:
    """Compiles a function of C's raw arguments that evaluates `expression`, with the converted in-parameters at `{}`.

    It is generated source because a loop over the parameters would cost more than a repeated launch does.
    """
    words = [f"word{index}" for index in range(len(signature.parameters))]
    names, arguments = {"function": python_function(signature)}, []
    for word, parameter in zip(words, signature.parameters, strict=True):
        if parameter.role is Role.VALUE:
            names[f"from_{word}"] = convert = c_types()[parameter.type].to_python
            arguments.append(word if convert in (int, float) else f"from_{word}({word})")
        elif not parameter.is_out:
            names[f"from_{word}"] = partial(_group if parameter.role is Role.GROUP else _array, parameter)
            arguments.append(f"from_{word}({word}, {words[-1]}) if {word} else None")
    source = f"lambda {', '.join(words)}: {expression.format(', '.join(arguments))}"
    # Under this file's name, so that the sanitizer does not take it for the caller's code.
    compiled: Callable[..., Any] = eval(compile(source, __file__, "eval"), names)
    return compiled


class _WithHostMemory:
    """The handler of a function with host arrays or out-parameters. After a failure it writes to none of them."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._function = python_function(signature)
        places = list(enumerate(signature.parameters))
        self._arguments = _on_words(signature, "[{}]")
        self._group = next((one for _, one in places if one.role is Role.GROUP), None)
        self._outs = [(index, parameter) for index, parameter in places if parameter.is_out]
        self._first = next((index for index, one in places if one.name == signature.outs_after), None)

        def refuse(error: Refused) -> int:
            raise error

        # Raising inside the API's own decorator gives a bad pointer the usual status, log line and last error.
        refuse.__name__ = signature.name
        self._refuse = (runtime_call if signature.library == "cnrt" else library_call)()(refuse)

    def __call__(self, *words: Any) -> int:
        try:
            return self._call(words)
        except Refused as error:
            return self._refuse(error)

    def _call(self, words: Sequence[Any]) -> int:
        signature = self._signature
        if not signature.outs_last and (self._first is None or words[self._first]):
            self._check_outs(words)
        arguments = self._arguments(*words)
        reply = self._function(*arguments)
        if not self._outs:
            status, results = reply, []
        else:
            status, *results = (0, *reply) if signature.result == "void" else reply
        if status:
            return int(status)
        if signature.outs_last and (any(results) or words[-1]):
            self._check_outs(words)
        for (index, parameter), result in zip(self._outs, results, strict=True):
            if words[index]:
                _store(parameter, words[index], result)
        if group := self._group:
            for place, desc in zip(_places(group, words[0], words[-1]), arguments[0], strict=True):
                if (pointer := c_types()[group.type].to_c(desc)) != place.value:
                    place.value = pointer
        return 0

    def _check_outs(self, words: Sequence[Any]) -> None:
        for index, parameter in self._outs:
            if words[index] or not parameter.optional:
                host.check(parameter.name, words[index], self._signature.null_out)


def _array(parameter: Parameter, address: int, _: int) -> host.HostArray:
    return host.HostArray(c_types()[parameter.type].ctype, host.check(parameter.name, address))


def _group(parameter: Parameter, address: int, count: int) -> list[Any]:
    to_python = c_types()[parameter.type].to_python
    return [to_python(place.value) for place in _places(parameter, address, count)]


def _places(group: Parameter, address: int, count: int) -> list[ctypes.c_uint64]:
    pointers = (ctypes.c_uint64 * max(count, 0)).from_address(host.check(group.name, address))
    return [
        ctypes.c_uint64.from_address(host.check(f"{group.name}[{index}]", pointer))
        for index, pointer in enumerate(pointers)
    ]


def _store(parameter: Parameter, address: int, result: Any) -> None:
    kind = c_types()[parameter.type]
    if parameter.role is Role.OUT:
        result = [result]
    elif isinstance(result, str):
        result = result.encode() + b"\0"
    if result:
        (kind.ctype * len(result)).from_address(address)[:] = [kind.to_c(one) for one in result]
