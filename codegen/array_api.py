"""The methods of `pool.ops`, and of the other libraries' parts of the NumPy API."""

import textwrap
from itertools import product

from codegen import python, signatures
from mlupool_proto.declare import Output, libraries, prose
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.libraries import MLUOP, Library
from mlupool_proto.libraries import catalog

_HEAD = """\
# Host arrays alone fit the first overload; one device array among them, only the second.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Callable, Generator, Sequence
from typing import Any, Generic, Literal, NamedTuple, overload

from numpy.typing import NDArray

from mlupool.arrays.device_array import DeviceArray
from mlupool.arrays.inputs import HostArray, listed
from mlupool.arrays.results import Array, Arrays, DeviceArrays, as_list, to_host
{enums}
"""

_CLASS = '''
class Ops(Generic[Array, Arrays]):
    """The operators, on arrays. Results are device arrays if any input is one, or if the pool is an asyncio one.

    `Array` and `Arrays` are the types of a result, and of a list of them, when all inputs are on the host.
    """

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call
'''

_LIBRARIES = '''
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from mlupool.arrays.results import Array, Arrays

if TYPE_CHECKING:
    from mlupool.arrays.generated import {modules}


class Libraries(Generic[Array, Arrays]):
    """Each library's operators on arrays. A library loads when it is first used."""

    _call: Callable[..., Any]
'''

_AWAIT = """
def __await__(self) -> Generator[Any, None, "{name}[NDArray[Any]]"]:
    return to_host(self).__await__()
"""

# The type of the inputs, and then those of a result and of a list of results.
_PLACES = [("HostArray", "Array", "Arrays"), ("HostArray | DeviceArray", "DeviceArray", "DeviceArrays")]


def render() -> dict[str, str]:
    every = libraries.every_library()
    head = _LIBRARIES.format(modules=", ".join(map(_module, every)))
    properties = [textwrap.indent(_property(library), "    ") for library in every]
    files = python.module("arrays", "libraries", "The libraries of the NumPy API.", head, *properties)
    for library in every:
        files |= _operators(library)
    return files


def _module(library: Library) -> str:
    return "ops" if library.name == MLUOP else f"{library.name}_ops"


def _property(library: Library) -> str:
    module = _module(library)
    return "@cached_property\n" + python.function(
        f'{library.attribute}(self) -> "{module}.Ops[Array, Arrays]"',
        python.docstring([f"The operators of {library.title}."]),
        f"from mlupool.arrays.generated import {module}\n\nreturn {module}.Ops(self._call)",
    )


def _operators(library: Library) -> dict[str, str]:
    operators = catalog.operators(library.name).values()
    forms = [array_form(operator) for operator in operators]
    results = [_result_class(form) for form in forms if len(form.results) > 1]
    methods = textwrap.indent("\n".join(map(_method, forms)), "    ")
    head, summary = _HEAD.format(enums=python.import_enums(operators)), f"{library.title} in the NumPy API."
    return python.module("arrays", _module(library), summary, head, *results, _CLASS, methods)


def _result_class(form: ArrayForm) -> str:
    def field(output: Output) -> str:
        kind = (
            "Array | None"
            if output.wanted and not signatures.switch(form)
            else signatures.type_of(output, "Array")
        )
        return f"{output.name}: {kind}\n{python.docstring([prose.array(output)])}\n"

    body = f'"""The results of `{form.operator.python_name}`."""\n\n' + "".join(map(field, form.results))
    body += _AWAIT.format(name=signatures.result_name(form.operator))
    return f"class {signatures.result_name(form.operator)}(NamedTuple, Generic[Array]):\n" + textwrap.indent(
        body, "    "
    )


def _method(form: ArrayForm) -> str:
    operator, switch = form.operator, signatures.switch(form)
    several = f"{signatures.result_name(operator)}[{{0}}]"
    one = "{1}" if form.results[0].many else "{0}"
    shapes = (
        [(switch, several), (None, one)] if switch else [(None, several if len(form.results) > 1 else one)]
    )
    overloads = [
        f"@overload\ndef {signatures.signature(form, array, shape.format(*results), pinned)}: ...\n"
        for (pinned, shape), (array, *results) in product(shapes, _PLACES)
    ]
    doc = signatures.docstring(form)
    inputs = ", ".join(
        f"*listed({operator.c_name!r}, {tensor.name!r}, {tensor.name})" if tensor.many else tensor.name
        for tensor in form.inputs
    )
    settings = ", ".join(setting.name for setting in form.settings)
    call = f"self._call({operator.full_name!r}, [{inputs}], [{settings}])"
    if len(form.results) > 1:
        body = signatures.returning_several(form, call)
    else:
        body = f"return as_list({call}[0])" if form.results[0].many else f"return {call}[0]"
    if not form.inputs:
        return python.function(
            signatures.signature(form, "", _PLACES[0][1]),
            doc,
            f"result: {_PLACES[0][1]} = {call}[0]\nreturn result",
        )
    return "".join(overloads) + python.function(signatures.signature(form, _PLACES[1][0], "Any"), doc, body)
