"""Operators by the names that people type."""

from difflib import get_close_matches

from mlupool_proto.declare import Operator, libraries
from mlupool_proto.libraries import catalog
from mlupool_proto.types.errors import Refused


def dashed(name: str) -> str:
    return name.replace("_", "-").lower()


def find(name: str) -> type[Operator]:
    """Finds an operator by its Python, class or C name, in any case, with dashes or underscores. Raises Refused.

    Outside MLU-OPS the first two have the library in front, as in "kneron.roll". Only that library is then loaded.
    """
    for library in sorted(libraries.names(), key=lambda library: not dashed(name).startswith(library)):
        for full_name, operator in catalog.operators(library).items():
            by_class = full_name.removesuffix(operator.python_name) + operator.__name__
            if dashed(name) in map(dashed, (full_name, by_class, operator.c_name)):
                return operator
    close = get_close_matches(dashed(name), list(map(dashed, catalog.every_operator())), 1)
    hint = f"did you mean {close[0]}?" if close else "`mlupool run --help` lists them"
    raise Refused(f"no operator is called {name!r}; {hint}")
