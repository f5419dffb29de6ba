"""The generated parts of the libraries' own client modules. A file here that has a library's name is run for it."""

from importlib import import_module
from importlib.util import find_spec

from mlupool_proto.declare import libraries


def render() -> dict[str, str]:
    modules = [f"{__name__}.{name}" for name in libraries.names()]
    files = [import_module(module).render() for module in modules if find_spec(module)]
    return {path: text for rendered in files for path, text in rendered.items()}
