"""Replaces the functions of `mmcv._ext`, which mmcv's Python code looks up at each call."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from pkgutil import iter_modules
from types import ModuleType
from typing import NoReturn

from mlupool.torch.mmcv import families
from mlupool.torch.mmcv.entry_points import ADAPTERS, FOR_LITE
from mlupool.torch.patches import Patches
from mlupool.torch.serving import serve

_NAME = "mmcv._ext"


def patch(patches: Patches) -> None:
    for family in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{family.name}")
    if find_spec(_NAME) is None:
        sys.modules[_NAME] = _stand_in()
        patches.callback(sys.modules.pop, _NAME, None)
    extension = import_module(_NAME)
    for name, adapter in (ADAPTERS | FOR_LITE if extension is _stand_in() else ADAPTERS).items():
        patches.set(extension, name, partial(serve, f"mmcv's {name}", adapter, vars(extension).get(name)))


@cache
def _stand_in() -> ModuleType:
    """The extension for mmcv-lite. `mmcv.ops` cannot be imported unless it has every function."""
    module = module_from_spec(ModuleSpec(_NAME, None))
    vars(module)["__getattr__"] = _missing
    return module


def _missing(name: str) -> Callable[..., NoReturn]:
    if name.startswith("_"):
        raise AttributeError(name)

    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        why = (
            "mlupool.torch is not installed"
            if name in ADAPTERS | FOR_LITE
            else "the pool has no kernel for it"
        )
        raise NotImplementedError(f"mmcv-lite has no compiled {name}, and {why}")

    return refuse
