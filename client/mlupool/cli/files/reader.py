"""Turns a command-line argument into an array."""

import json
import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np

from mlupool.cli.files.table import STARTS_AS_NUMBER, named_columns, parse_number, parse_table
from mlupool.errors import FileError

TABLES = (".csv", ".tsv", ".txt")
MAX_RANK = 32

_FORMATS = "a .npy, .npz, .json, .csv, .tsv or .txt file"
_BINARY = (".npy", ".npz")
_RAW = (".bin", ".raw")
# Tells a file name that starts with a digit from inline numbers: by a folder, or a suffix that is no exponent (1.e5).
_FILE_NAME = re.compile(r"/|\.(?!e[-+]?\d)[a-z]\w*$", re.I)


def read_array(
    source: str, name: str, rank: int | None = None, columns: int | None = None, forms: str = ""
) -> np.ndarray:
    """Reads a file, `file.npz:key`, `file.json:key`, or numbers typed inline.

    `name` picks the entry of an .npz or JSON object. `rank` and `columns` (the last extent) settle what
    text leaves open; the caller still checks the shape. `forms` says what the columns must hold, for a
    file that names them. Binary files keep their dtype; text gives float64.
    """
    file, key = _file_and_key(source)
    suffix = Path(file).suffix.lower()
    try:
        if suffix in _BINARY:
            return _read_numpy(file, key, name)
        if suffix == ".json":
            return _parse_json(_read_text(file), file, key, name, rank, columns, forms)
        if suffix in TABLES:
            return _fit(parse_table(_read_text(file), file, rank, columns, forms), file, rank)
    except OSError as error:
        raise FileError(f"cannot read {file} ({error.strerror}); check the path") from None
    if source.lstrip().startswith("["):
        return _parse_json(source, name, None, name, rank, columns, forms)
    if suffix in _RAW:
        shape = f"(-1, {columns or 'COLUMNS'})" if rank == 2 else "(SHAPE)"
        raise FileError(
            f"{source} is taken for raw bytes, which say neither their type nor their shape; convert it with "
            f"numpy.save({str(Path(source).with_suffix('.npy'))!r}, numpy.fromfile({source!r}, 'float32')"
            f".reshape{shape}). A KITTI point cloud has float32 in 4 columns"
        )
    if STARTS_AS_NUMBER.match(source) and not _FILE_NAME.search(source):
        cells = source.split("," if "," in source else None)
        return _fit(np.array([[parse_number(cell, name) for cell in cells]]), name, rank)
    if Path(source).is_dir():
        raise FileError(f"{name}: {source!r} is a folder; give {_FORMATS}")
    fault = (
        f"is a {suffix} file, which is not read" if _FILE_NAME.search(source) and suffix else "is not numbers"
    )
    raise FileError(f"{name}: {source!r} {fault}; give {_FORMATS}")


def is_text(source: str) -> bool:
    """Whether the source is text, whose numbers have no dtype of their own."""
    return Path(_file_and_key(source)[0]).suffix.lower() not in _BINARY


def _file_and_key(source: str) -> tuple[str, str | None]:
    keyed = re.fullmatch(r"(.+\.(?:npz|json)):(.+)", source, re.I)
    return (keyed[1], keyed[2]) if keyed else (source, None)


def _read_text(file: str) -> str:
    try:
        text = Path(file).expanduser().read_text(encoding="utf-8-sig")
        if "\0" not in text:
            return text
    except UnicodeDecodeError:
        pass
    raise FileError(f"{file} is not UTF-8 text; save it as UTF-8 (in Excel, 'CSV UTF-8')")


def _fit(table: np.ndarray, where: str, rank: int | None) -> np.ndarray:
    if rank is not None and rank > 2:
        raise FileError(f"{where} is a table, but {rank} dimensions are wanted; use .npy or nested JSON")
    if rank == 0 and table.size == 1:
        return table.reshape(())
    return table.ravel() if rank != 2 and min(table.shape) <= 1 else table


def _pick(keys: Collection[str], file: str, key: str | None, name: str) -> str:
    if (key or name) in keys:
        return key or name
    if key is None and len(keys) == 1:
        return next(iter(keys))
    listed = ", ".join(list(keys)[:20]) or "nothing"
    raise FileError(f"{file} has no entry {key or name!r} (it holds {listed}); choose one with {file}:KEY")


def _read_numpy(file: str, key: str | None, name: str) -> np.ndarray:
    with Path(file).expanduser().open("rb") as stream:
        try:
            loaded = np.load(stream, allow_pickle=False)
            if not isinstance(loaded, np.ndarray):
                loaded = loaded[_pick(loaded.files, file, key, name)]
            dtype = loaded.dtype
        except FileError:
            raise
        except Exception as error:  # Damage surfaces from zipfile, zlib, tokenize, the allocator and more.
            pickled = "Object arrays" in str(error)
            fault = "holds Python objects" if pickled else "is truncated, corrupt or not a NumPy file"
            raise FileError(f"{file} {fault}; save a numeric array with numpy.save") from None
    if dtype.kind not in "biufc":
        raise FileError(f"{file} holds {dtype} values, not numbers; convert them with astype before saving")
    return np.asarray(loaded, dtype.newbyteorder("="))


def _parse_json(
    text: str, where: str, key: str | None, name: str, rank: int | None, columns: int | None, forms: str
) -> np.ndarray:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for repeated, count in Counter(k for k, _ in pairs).items():
            if count > 1:
                raise FileError(f"{where} has the key {brief(repeated)} {count} times; keep one")
        return dict(pairs)

    too_deep = FileError(f"{where} is nested too deeply; use at most {MAX_RANK} levels of lists")
    try:
        value = json.loads(text, parse_int=float, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        place = f"{where}, line {error.lineno}, column {error.colno}"
        raise FileError(f"{place}: invalid JSON ({error.msg}); write lists such as [[1, 2.5]]") from None
    except RecursionError:
        raise too_deep from None
    names = None
    if isinstance(value, dict):
        entry = _pick(value, where, key, name)
        value, names = value[entry], value.get("columns") if entry == "data" else None  # As pandas writes.
    elif key is not None:
        raise FileError(f"{where} is not a JSON object, so it has no entry {key!r}; leave out :{key}")

    def item(index: int) -> str:
        return f"{where}, item {[int(i) for i in np.unravel_index(index, shape)]}" if shape else where

    shape: list[int] = []
    level = [value]
    while level and isinstance(level[0], list):
        extent = len(level[0])
        for i, row in enumerate(level):
            if not isinstance(row, list) or len(row) != extent:
                raise FileError(f"{item(i)}: {brief(row)} is not a list of {extent}; make all rows alike")
        shape.append(extent)
        level = [cell for row in level for cell in row]
    if len(shape) > MAX_RANK:
        raise too_deep
    for i, cell in enumerate(level):
        if isinstance(cell, str):
            level[i] = parse_number(cell, item(i))
        elif not isinstance(cell, float | bool):
            shown = "null" if cell is None else brief(cell)
            raise FileError(f"{item(i)}: {shown} is not a number; use nested lists of numbers (or NaN)")
    if shape == [0] and rank == 2:
        shape.append(columns or 0)
    array = np.array(level, np.float64).reshape(shape or ([1] if rank == 1 else []))
    if isinstance(names, list) and shape[1:] == [len(names)]:
        return array[:, named_columns(list(map(str, names)), forms, columns, where)]
    return array
