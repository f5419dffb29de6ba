"""`mlupool protos` and `mlupool manual`: the files that a clone has, for those who have only the package."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

import mlupool
import mlupool_proto
from mlupool.errors import CommandError
from mlupool_proto.declare import libraries

_MANUAL = Path(mlupool.__file__).with_name("manual")
"""Exists only in a wheel, where pyproject.toml puts the docs and examples."""


def protos(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Serves as the import root.")]) -> None:
    """Writes the .proto files, for clients in other languages."""
    source = Path(mlupool_proto.__file__).parents[1]
    packages = [library.package.replace(".", "/") for library in libraries.every_library()]
    for package in *packages, "mlupool/program/v1":
        shutil.copytree(source / package, folder / package, dirs_exist_ok=True)


def manual(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder to make.")]) -> None:
    """Writes the manual, its examples and the deployment files."""
    if not _MANUAL.is_dir():
        raise CommandError(
            f"this installation runs from the clone at {_MANUAL.parents[2]}; see its README.md"
        )
    if folder.exists():
        raise CommandError(f"{folder} exists; name a new folder, so that nothing is overwritten")
    shutil.copytree(_MANUAL, folder, ignore=shutil.ignore_patterns("__pycache__"))
    protos(folder / "proto")
