"""The environment variables with which a program starts its embedded server."""

import os
import sys
from pathlib import Path

import mlupool_proto

# The PYTHON* variables that the server inherits: where code and bytecode are, and how paths are encoded. The others are
# for debugging the program. PYTHONWARNINGS=error, for one, would make a kernel's overflow an exception.
_KEPT = {
    "PYTHONDONTWRITEBYTECODE",
    "PYTHONHOME",
    "PYTHONNOUSERSITE",
    "PYTHONPLATLIBDIR",
    "PYTHONPYCACHEPREFIX",
    "PYTHONUSERBASE",
    "PYTHONUTF8",
}


def inherited() -> dict[str, str]:
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith("PYTHON") or name in _KEPT
    }
    return kept | {"PYTHONPATH": os.pathsep.join(_search_path())}


def _search_path() -> list[str]:
    """The program's `sys.path`, which may be the only way to the installation.

    The program's own folders are left out, where a file such as `numba.py` would hide a module that the server needs.
    """
    working = Path("/proc/self/cwd").resolve()  # Unlike Path.cwd(), this works in a deleted folder.
    left_out = {working}
    if script := getattr(sys.modules["__main__"], "__file__", None):
        left_out.add((working / script).resolve().parent)
    installation = Path(mlupool_proto.__file__).parents[1].resolve()
    # Imports too skip entries that are not strings, such as the None of `sys.path.append(os.getenv(...))`.
    entries = [working / entry for entry in sys.path if isinstance(entry, str)]
    folders = dict.fromkeys([*(Path(os.path.realpath(entry)) for entry in entries), installation])
    return [str(folder) for folder in folders if folder == installation or folder not in left_out]
