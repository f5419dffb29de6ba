"""Writes results to a file or to standard output."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mlupool.errors import FileError
from mlupool_proto.types import dtypes, elements

# NumPy's formats lack these types, and hold them exactly in wider ones.
_STORED_AS = {"bfloat16": "float32", "complex32": "complex64", dtypes.HALF_PAIR.name: "complex64"}


def check_writable(path: Path | None, count: int) -> None:
    """Refuses a path that cannot take `count` arrays, without touching it."""
    if path is None:
        return
    suffix, target = path.suffix.lower(), Path(os.path.realpath(path))
    if suffix not in (".npy", ".npz", ".json", ".csv"):
        raise FileError(f"cannot tell the format of {path}; end its name in .npy, .npz, .json or .csv")
    if suffix in (".npy", ".csv") and count != 1:
        raise FileError(f"{path} can hold one array, but there are {count}; use .npz or .json")
    try:
        if not target.parent.is_dir():
            raise FileError(f"cannot write {path}: the folder {target.parent} does not exist; create it")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise FileError(f"{path} exists and is not a writable file; choose another name")
    except OSError as error:
        raise FileError(f"cannot write {path} ({error.strerror}); choose another path") from None
    if not os.access(target.parent, os.W_OK):
        raise FileError(f"cannot write {path}: its folder is read-only; choose another folder")


def write_arrays(arrays: dict[str, np.ndarray], path: Path | None) -> None:
    """Replaces `path` atomically, in the format of its suffix; None prints JSON."""
    check_writable(path, len(arrays))
    arrays = {name: elements.astype(a, _STORED_AS.get(a.dtype.name, a.dtype)) for name, a in arrays.items()}
    if path is None:
        print(_json(arrays))
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".mlupool-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            _encode(arrays, path, stream)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"cannot write {path} ({error.strerror or error}); choose another path") from None
    finally:
        draft.unlink(missing_ok=True)


def _encode(arrays: dict[str, Any], path: Path, stream: BinaryIO) -> None:
    match path.suffix.lower(), list(arrays.values()):
        case ".npz", _:
            np.savez(stream, **arrays)
        case ".json", _:
            stream.write(f"{_json(arrays)}\n".encode())
        case ".npy", [array]:
            np.save(stream, array, allow_pickle=False)
        case _, [array]:
            if array.ndim > 2 or array.dtype.kind == "c":
                raise FileError(f"{path} cannot hold {array.dtype} of shape {array.shape}; use .npy or .json")
            rows = _plain(array if array.ndim == 2 else array.reshape(-1, 1))
            stream.writelines(f"{','.join(map(str, row))}\n".encode() for row in rows)


def _json(arrays: dict[str, np.ndarray]) -> str:
    lists = {name: _plain(array) for name, array in arrays.items()}
    return json.dumps(next(iter(lists.values())) if len(lists) == 1 else lists)


def _plain(array: np.ndarray) -> Any:
    """Nested lists whose floats print in the shortest form that reads back to the same value."""
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    if array.dtype in (np.float16, np.float32):
        array = np.fromiter(map(float, map(str, array.flat)), np.float64, array.size).reshape(array.shape)
    return array.tolist()
