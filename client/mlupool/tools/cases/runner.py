"""Runs a case, and compares its outputs with those that the file gives."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlupool.errors import FileError
from mlupool.tools.cases import elements, reader, scores
from mlupool.tools.cases.prototxt import integer
from mlupool.tools.cases.reader import Case
from mlupool.transport import transfers
from mlupool.transport.link import Link
from mlupool_proto.encoding import wire
from mlupool_proto.types import dtypes
from mlupool_proto.types.limits import ALIGNMENT, MIB
from mlupool_proto.types.regions import Region
from mlupool_proto.types.tensors import TensorSpec

_STEP_BYTES = 8 * MIB


class Verdict(NamedTuple):
    compared: bool
    """Whether the case has outputs to compare with."""
    mismatches: list[str]


def run(path: Path, link: Link, memory_limit: int) -> Verdict:
    """Runs one case file. It frees nothing, so it needs a link of its own. Raises FileError and Error."""
    case = reader.read(path, link.model)
    if case.call.idle:
        return Verdict(False, [])
    running = _Run(case, link)
    running.allocate(memory_limit)
    running.launch(filler=0)
    if not (names := _expected(case)):
        return Verdict(False, [])
    got = {name: running.output(name) for name in names}
    mismatches = list(running.mismatches(got))
    if mismatches and (kept := [name for name in names if _keeps_old_contents(case, name)]):
        # Launch again over other bytes. What then differs is never written, so the file has only stale memory there.
        running.launch(filler=0xFF)
        mismatches = list(running.mismatches(got, {name: running.output(name) == got[name] for name in kept}))
    return Verdict(True, mismatches)


def _expected(case: Case) -> list[str]:
    """The outputs to compare. A capture with random inputs has none, as its outputs came from other data."""
    baseline = case.node.value("device", str, case.node.block("test_param").value("baseline_device", str, ""))
    real_inputs = all(tensor.has_values or not tensor.spec.count for tensor in case.inputs.values())
    if not (real_inputs or baseline in ("GPU", "2")):
        return []
    return [
        name
        for name, tensor in case.outputs.items()
        if tensor.has_values and tensor.block.value("threshold_use", integer, 1)
    ]


def _keeps_old_contents(case: Case, name: str) -> bool:
    return name not in case.inputs and case.call.outputs[name].partial


class _Run:
    def __init__(self, case: Case, link: Link) -> None:
        self._case, self._link = case, link
        self._scope = scope = vars(case.call)
        # A tensor that has no descriptor has the shape of its declaration, whatever the file says.
        self._specs: dict[str, TensorSpec] = {
            name: scope[name] or tensor.spec for name, tensor in (case.outputs | case.inputs).items()
        }
        self._regions = {
            name: elements.region_of(case.call, name, spec) for name, spec in self._specs.items()
        }

    def allocate(self, limit: int) -> None:
        call, scope = self._case.call, self._scope
        # Broadcast strides can give a few bytes any number of elements, which a comparison would spell out.
        size = sum(max(spec.bytes, elements.span(spec)) for spec in self._specs.values())
        if size > limit:
            raise FileError(f"its tensors have {size} bytes, above the limit of {limit}; see --memory-limit")
        regions = list(self._regions.values())
        if not call.clears:
            regions += [Region(scope[f"{one.name}_ptr"], max(0, one.size(scope))) for one in call.workspaces]
        for uses in call.uses:
            regions += [Region(pointer, size) for _, pointer, size in scope[uses.name].regions()]
        for region in regions:
            lead = region.address % ALIGNMENT
            self._link.allocate(region.address - lead, region.size + lead)

    def launch(self, filler: int) -> None:
        case, link = self._case, self._link
        for name, region in self._regions.items():
            if name in case.inputs:
                self._upload(name, region)
            elif filler:
                link.submit(
                    wire.command(fill={"address": region.address, "size": region.size, "value": filler})
                )
        link.ask(wire.command(launch=case.call.to_launch()))

    def output(self, name: str) -> NDArray[Any]:
        return self._elements(name, elements.download(self._link, self._regions[name]))

    def mismatches(
        self, got: dict[str, NDArray[Any]], written: Mapping[str, NDArray[Any]] = {}
    ) -> Iterator[str]:
        for name, ours in got.items():
            tensor = self._case.outputs[name]
            data = np.concatenate([np.empty(0, np.uint8), *(step.view(np.uint8) for step in tensor.values())])
            if len(data) > (size := self._regions[name].size) or tensor.spec.dtype != self._specs[name].dtype:
                raise FileError(f"{tensor.block.name} has another type or size than {name}")
            theirs = self._elements(name, np.pad(data, (0, size - len(data))))
            valid = self._valid_part(name)
            ours, theirs = ours[valid], theirs[valid]
            if name == self._case.form.unordered:
                ours, theirs = _in_order(ours), _in_order(theirs)
            if name in written:
                mask = written[name][valid].all(axis=-1)
                ours, theirs = ours[mask], theirs[mask]
            if mismatch := scores.mismatch(ours, theirs, scores.limits(self._case.node, tensor.block)):
                yield f"{name} {mismatch}"

    def _upload(self, name: str, region: Region) -> None:
        address = region.address
        for step in _joined(self._case.inputs[name].values()):
            transfers.upload(self._link, Region(address, step.nbytes), transfers.rows_of(step))
            address += step.nbytes

    def _elements(self, name: str, data: NDArray[np.uint8]) -> NDArray[Any]:
        """Views the bytes as the tensor, with an extra last axis for the real and imaginary parts."""
        spec = self._specs[name]
        part, size = elements.part_type(spec.dtype), dtypes.size_of(spec.dtype)
        strides = [
            stride * size if extent > 1 else 0 for extent, stride in zip(spec.dims, spec.strides, strict=True)
        ]
        shape = (*spec.dims, size // part.itemsize)
        return np.ndarray(shape, part, data, -spec.reach[0], (*strides, part.itemsize))

    def _valid_part(self, name: str) -> tuple[slice, ...]:
        """What lies past an output's count is undefined."""
        output = self._case.call.outputs.get(name)
        if not (output and output.valid in self._specs):
            return ()
        count = int(self.output(str(output.valid)).sum())
        return (*[slice(None)] * output.cut_axis(self._scope), slice(count))


def _in_order(pairs: NDArray[Any]) -> NDArray[Any]:
    return np.take_along_axis(pairs, np.argsort(pairs[:, :1], axis=2, kind="stable"), axis=2)


def _joined(steps: Iterator[NDArray[Any]]) -> Iterator[NDArray[Any]]:
    """Joins small chunks into large ones, since each upload waits for the device."""
    gathered, size = [], 0
    for step in steps:
        gathered.append(step)
        if (size := size + step.nbytes) >= _STEP_BYTES:
            yield np.concatenate(gathered)
            gathered, size = [], 0
    if gathered:
        yield np.concatenate(gathered)
