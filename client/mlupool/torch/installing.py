"""`install` and `uninstall`, which patch each library when it is imported, or at once if it has been."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from threading import RLock
from typing import Any

from wrapt import register_post_import_hook

from mlupool.torch import connection
from mlupool.torch.patches import Patches

_PATCHED_BY = {
    "torchvision": "mlupool.torch.vision.dispatch",
    "mmcv": "mlupool.torch.mmcv.extension",
    "mmcv.ops": "mlupool.torch.mmcv.python_code",
}
"""For a library's module, ours whose `patch` runs after its import."""

_patches: Patches | None = None
_changing = RLock()


def install(address: str | None = None, **options: Any) -> None:
    """Runs the operators of `torchvision.ops` and `mmcv.ops` on the pool, for CPU tensors.

    The arguments are those of `mlupool.connect`. With none, it uses the pool that was chosen last, or the default.
    """
    global _patches
    if address or options:
        connection.connect(address, **options)
    else:
        connection.current()  # Now, so that workers which are forked later share an embedded server.
    with _changing:
        if _patches is not None:
            return
        _patches = patches = Patches()
    with ExitStack() as failure:
        failure.callback(uninstall)
        for theirs, ours in _PATCHED_BY.items():
            register_post_import_hook(_hook(patches, ours), theirs)
        failure.pop_all()


def uninstall() -> None:
    """Gives the libraries their own operators back."""
    global _patches
    with _changing:
        if _patches is not None:
            _patches.close()
            _patches = None


def _hook(patches: Patches, ours: str) -> Callable[[object], None]:
    def patch(_: object) -> None:
        module = import_module(ours)
        with _changing:
            if patches is _patches:  # A hook cannot be withdrawn.
                module.patch(patches)

    return patch
