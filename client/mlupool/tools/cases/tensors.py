"""A tensor in a case file: its descriptor, and wherever its data comes from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlupool.errors import FileError
from mlupool.tools.cases import elements, enums, randoms
from mlupool.tools.cases.prototxt import Block, integer, number, one_of, string
from mlupool_proto.declare.values import C_INT64
from mlupool_proto.types.enums import DataType, TensorLayout
from mlupool_proto.types.limits import MAX_RANK, MIB
from mlupool_proto.types.tensors import TensorSpec, tensor_spec

_DTYPE = one_of(enums.values_of(DataType))
_LAYOUT = one_of(enums.values_of(TensorLayout))
_DISTRIBUTION = one_of({"UNIFORM": True, "1": True, "GAUSSIAN": False, "2": False})
_SEED = 23
_STEP_BYTES = 8 * MIB


class CaseTensor:
    def __init__(self, block: Block, place: str, folder: Path, *, ragged: bool) -> None:
        self.block = block
        self._folder = folder
        self._ragged = ragged
        block.name = place
        self.id = block.value("id", string, "")
        self.is_null = "NULL" in self.id
        self.spec = self._spec()
        self._field = next((name for name in elements.FIELDS if block.fields.get(name)), None)
        self.has_values = bool(self._field or "path" in block.fields)
        """True if the case gives the elements themselves, and not a recipe for random ones."""

    def values(self) -> Iterator[NDArray[Any]]:
        """The data in chunks, as `elements.part_type`."""
        part = elements.part_type(self.spec.dtype)
        wanted = elements.span(self.spec) // part.itemsize
        if self._field:
            return self._listed(self._field, part, wanted)
        if self.has_values:
            return self._from_side_file(part, wanted)
        if wanted and "random_data" not in self.block.fields:
            raise FileError(f"{self.block.name} has no values, path or random_data")
        return self._drawn(part, wanted)

    def _spec(self) -> TensorSpec:
        block, shape = self.block, self.block.block("shape")
        shape.name = block.name
        dims, strides = (tuple(shape.values(name, _extent)) for name in ("dims", "dim_stride"))
        if len(dims) > MAX_RANK or len(strides) not in (0, len(dims)) or min(dims, default=0) < 0:
            raise FileError(
                f"{block.name} has dims {dims!s:.80} and {len(strides)} strides, but must have at most "
                f"{MAX_RANK} dims, none negative, and as many strides or none"
            )
        layout = block.value("layout", _LAYOUT, _LAYOUT("LAYOUT_ARRAY"))
        dtype = block.value("dtype", _DTYPE, _DTYPE("DTYPE_FLOAT"))
        onchip = block.value("onchip_dtype", _DTYPE, 0)
        return tensor_spec(layout, dtype, dims, strides or None, onchip)

    def _listed(self, field: str, part: np.dtype[Any], wanted: int) -> Iterator[NDArray[Any]]:
        found = 0
        for run in self.block.values(field, str):
            try:
                values = elements.parse(field, run, part)
            except ValueError as error:
                raise FileError(f"in {field} of {self.block.name}, {error}") from None
            if (found := found + len(values)) <= wanted:
                yield values
        if found > wanted or (found < wanted and not self._ragged):
            raise FileError(f"{self.block.name} has {found} values, but its shape needs {wanted}")

    def _from_side_file(self, part: np.dtype[Any], wanted: int) -> Iterator[NDArray[Any]]:
        name = self.block.value("path", string, "")
        where = f"the path {name!r:.200} of {self.block.name}"
        try:
            folder = self._folder.resolve()
            if not (path := (folder / name).resolve()).is_relative_to(folder):
                raise FileError(f"{where} leads out of the case's folder")
            if not path.is_file():
                raise FileError(f"{where} names no file")
        except (OSError, ValueError, RuntimeError):  # Too long, a NUL, or a loop of links.
            raise FileError(f"{where} names no file") from None
        if (size := path.stat().st_size) != wanted * part.itemsize:
            raise FileError(f"{where} has {size} bytes, but the tensor has {wanted * part.itemsize}")
        with path.open("rb") as file:
            for start in range(0, size, _STEP_BYTES):
                yield np.frombuffer(file.read(min(_STEP_BYTES, size - start)), part)

    def _drawn(self, part: np.dtype[Any], wanted: int) -> Iterator[NDArray[Any]]:
        random = self.block.block("random_data")
        random.name = f"the random_data of {self.block.name}"

        def setting(name: str, default: float) -> float:
            return random.value(f"{name}_double", number, random.value(name, number, default))

        seed = random.value("seed", integer, _SEED)
        if random.value("distribution", _DISTRIBUTION, True):
            blocks = randoms.uniform(seed, setting("lower_bound", -1), setting("upper_bound", 1))
        else:
            blocks = randoms.gaussian(seed, setting("mu", 0), setting("sigma", 1))
        while wanted:
            with np.errstate(all="ignore"):
                drawn = next(blocks)[:wanted]
                values = (drawn if elements.is_floating(part) else np.floor(drawn)).astype(part, copy=False)
            wanted -= len(values)
            yield values


def _extent(word: str) -> int:
    extent: int = C_INT64.convert(integer(word))
    return extent
