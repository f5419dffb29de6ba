"""Finds the case files in a folder. Unreadable ones are included, so that they fail rather than go unnoticed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from mlupool.errors import FileError
from mlupool.tools.recording.format import MAGIC, is_recording

_CASE = re.compile(r"\.(prototxt|pbtxt|txtpb|textproto|pb)(\.(txt|gz|bz2|xz|zst|zip))?$", re.I)


def cases_in(folder: Path) -> list[Path]:
    """Other files, such as side files and sources, are left out. Raises FileError and OSError."""
    if not (found := sorted(filter(_is_case, _files(folder, set())))):
        raise FileError(f"{folder} has no .prototxt files")
    return found


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Unlike `rglob`, it follows links, and raises for a folder that it cannot list."""
    if (real := folder.resolve()) not in seen:
        seen.add(real)
        for path in sorted(folder.iterdir()):
            yield from _files(path, seen) if path.is_dir() else [path]


def _is_case(path: Path) -> bool:
    if _CASE.search(path.name) or not os.access(path, os.R_OK):
        return True
    return is_recording(path) and path.stat().st_size >= len(MAGIC)  # A tiny data file may match by chance.
