"""Replaces the functions of `mmcv._ext`, which mmcv's Python code looks up at each call."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pkgutil import iter_modules
from types import ModuleType
from typing import NoReturn

from mlupool.torch.mmcv import families
from mlupool.torch.mmcv.entry_points import ADAPTERS, FOR_LITE
from mlupool.torch.patches import Patches
from mlupool.torch.serving import log, serve

_NAME = "mmcv._ext"


def patch(patches: Patches) -> None:
    for family in iter_modules(families.__path__):
        import_module(f"{families.__name__}.{family.name}")
    try:
        extension = import_module(_NAME)
    except ImportError as error:
        # An extension that was built for another torch, or for a GPU, is as good as none.
        if not isinstance(error, ModuleNotFoundError):
            log.warning(
                "mmcv's compiled extension does not load, so only the pool runs its operators: %s", error
            )
        extension = sys.modules[_NAME] = _stand_in()
        patches.callback(sys.modules.pop, _NAME, None)
    for name, adapter in (ADAPTERS | FOR_LITE if extension is _stand_in() else ADAPTERS).items():
        patches.set(extension, name, partial(serve, f"mmcv's {name}", adapter, vars(extension).get(name)))


@cache
def _stand_in() -> ModuleType:
    """The extension for mmcv-lite. `mmcv.ops` cannot be imported unless it has every function."""
    module = module_from_spec(ModuleSpec(_NAME, None))
    # `mmcv.utils.collect_env` asks for the versions, and says "n/a" where there is no extension.
    vars(module).update(
        __getattr__=_missing, get_compiler_version=lambda: "n/a", get_compiling_cuda_version=lambda: "n/a"
    )
    return module


def _missing(name: str) -> Callable[..., NoReturn]:
    if name.startswith("_"):
        raise AttributeError(name)

    def refuse(*arguments: object, **keywords: object) -> NoReturn:
        has_adapter = name in ADAPTERS | FOR_LITE
        why = "mlupool.torch.uninstall() was called" if has_adapter else "the pool has no kernel for it"
        raise NotImplementedError(f"this mmcv has no compiled {name}, and {why}")

    return refuse
