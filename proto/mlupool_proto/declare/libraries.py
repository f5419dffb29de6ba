"""The operator libraries. Each is a folder of `libraries/` with a `library.py`, and loads when it is first used."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType

MLUOP = "mluop"


@dataclass(frozen=True)
class Library:
    """The names under which a vendor's library appears."""

    name: str
    """The name of its folder, its client module, and its part of the NumPy API."""
    title: str
    prefix: str
    """Put before an operator's class name, it gives the name that errors use."""
    service_name: str
    introduction: str
    """The first paragraphs of its reference page."""

    @property
    def package(self) -> str:
        return "mlupool.v1" if self.name == MLUOP else f"mlupool.{self.name}.v1"

    @property
    def service(self) -> str:
        """The full name of its one-shot service."""
        return f"{self.package}.{self.service_name}"

    @property
    def attribute(self) -> str:
        """The attribute of a `Pool` that has its operators."""
        return "ops" if self.name == MLUOP else self.name

    def launch_messages(self) -> ModuleType:
        return import_module(f"mlupool_proto.v1.{self.name}_pb2")

    def one_shot_messages(self) -> ModuleType:
        return import_module(f"mlupool_proto.v1.{self.name}_service_pb2")


@cache
def names() -> tuple[str, ...]:
    """MLU-OPS, and then the others."""
    found = {path.parent.name for path in Path(__file__).parents[1].glob("libraries/*/library.py")}
    return (MLUOP, *sorted(found - {MLUOP}))


@cache
def library(name: str) -> Library:
    described: Library = import_module(f"mlupool_proto.libraries.{name}.library").LIBRARY
    return described


def every_library() -> list[Library]:
    """Every library's description. This loads no operator."""
    return [library(name) for name in names()]
