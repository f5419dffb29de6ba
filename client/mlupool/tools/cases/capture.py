"""gen_case: which launches become case files, and with how much of their data."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from mlupool import logs, observers
from mlupool.runtime.host_work import refuse_in_host_function
from mlupool.tools.cases import elements, writer
from mlupool.tools.cases.forms import BY_OPERATOR, Form
from mlupool.tools.cases.writer import Entry
from mlupool.variables import digits
from mlupool_proto.declare import Operator
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.host import interrupts
from mlupool_proto.types import dtypes
from mlupool_proto.types.errors import Error

log = logs.logger("mlupool.mluop")

WITH_DATA, SHOW = 2, 3
_HEX = 2

Arrays = Sequence[Any]


class _Captured(NamedTuple):
    """A launch to capture, whether its tensors are behind device pointers or are arrays."""

    call: Operator
    read: Callable[[str], NDArray[np.uint8] | None]
    """Waits for the work so far, and gives the bytes of a tensor, if they can be had. May raise Error."""
    device: int
    round_mode: int = 0


class Capture(observers.Observer):
    """Writes case files in one mode, by the variables as they were when it was set. It never makes a launch fail."""

    def __init__(self, mode: int) -> None:
        self._mode = mode
        self._base = os.getenv("MLUOP_GEN_CASE_DIR", "")
        self._dump = digits("MLUOP_GEN_CASE_DUMP_DATA")
        self._in_side_files = digits("MLUOP_GEN_CASE_DUMP_DATA_FILE") == 1
        self._with_outputs = digits("MLUOP_GEN_CASE_DUMP_DATA_OUTPUT") > 0
        self._names = [name.strip() for name in (os.getenv("MLUOP_GEN_CASE_OP_NAME") or "all").split(";")]

    def wants(self, operator: type[Operator]) -> bool:
        return operator.full_name in BY_OPERATOR and self._mode_of(BY_OPERATOR[operator.full_name]) > 0

    def launching(self, launch: observers.Launch) -> observers.Scope:
        queue, link = launch.queue, launch.queue.device.link
        call = type(launch.call).checked(launch.values, link.model)  # With this launch's own pointers.

        def read(name: str) -> NDArray[np.uint8]:
            """Uses the link directly: the sanitizer would take a queue's wait for a sync, and miss a race."""
            refuse_in_host_function()
            link.ask(queue.mark)
            return elements.download(link, elements.region_of(call, name, vars(call)[name]))

        return self._around(_Captured(call, read, queue.device.ordinal, launch.round_mode))

    def wants_arrays(self, operator: type[Operator]) -> bool:
        return self.wants(operator)

    def array_call(self, call: Operator, run: Callable[[Arrays], Arrays]) -> Callable[[Arrays], Arrays]:
        return partial(self._run_on_arrays, call, run) if self.wants(type(call)) else run

    def _run_on_arrays(self, call: Operator, run: Callable[[Arrays], Arrays], inputs: Arrays) -> Arrays:
        form, scope = array_form(type(call)), vars(call)
        known = {tensor.name: array for tensor, array in zip(form.inputs, inputs, strict=True)}
        for name, output in call.outputs.items():
            if output.partial and scope[name] is not None:  # It starts as zeros.
                known[name] = np.zeros([0] * scope[name].rank)

        def read(name: str) -> NDArray[np.uint8] | None:
            """A result that was cut to its valid length gets zeros for the rest."""
            if (array := known.get(name)) is None:
                return None
            whole = np.zeros(scope[name].dims, dtypes.to_numpy(scope[name].dtype))
            whole[tuple(map(slice, array.shape))] = np.asarray(array)
            return whole.reshape(-1).view(np.uint8)

        with self._around(_Captured(call, read, device=0)):
            results = run(inputs)
            for result, array in zip(form.results, results, strict=True):
                if array is not None:
                    known[result.pointer] = array
        return results

    @contextmanager
    def _around(self, launch: _Captured) -> Iterator[None]:
        """The file is whole before the launch, so that it is there if the launch brings the program down."""
        form = BY_OPERATOR[launch.call.python_name]
        finish = None
        if launch.call.idle or launch.call.clears:
            pass
        elif (mode := self._mode_of(form)) == SHOW:
            _show(form, launch.call)
        else:
            with _logged(f"cannot write the case of {form.op_name}"):
                finish = self._write(form, launch, mode)
        yield
        if finish and self._with_outputs:
            with _logged(f"cannot save the outputs of {form.op_name}"):
                finish()

    def _mode_of(self, form: Form) -> int:
        by_sign = {"": self._mode, "+": WITH_DATA, "-": 0}
        for listed in self._names:
            name = listed.lstrip("+-")
            if name in (form.op_name, form.python_name):
                return by_sign.get(listed.removesuffix(name), 0)
        others_too = self._names == ["all"] or any(name.startswith(("+", "-")) for name in self._names)
        return self._mode if others_too else 0

    def _write(self, form: Form, launch: _Captured, mode: int) -> Callable[[], None]:
        """Writes the case file. Returns a function that adds the outputs' values to it after the launch."""
        folder = Path(self._base, "gen_case", form.op_name).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        when = f"{datetime.now():%Y%m%d_%H_%M_%S_%f}"
        path = folder / f"{form.op_name}_{when}_tid{threading.get_native_id()}_device{launch.device}.prototxt"
        entries = list(enumerate(writer.entries(form, launch.call)))

        def write_ending(file: TextIO, saved: dict[int, str]) -> None:
            for index, entry in entries:
                if entry.side == "output":
                    file.write(writer.opening(entry) + saved.get(index, "") + "}\n")
            file.write(writer.closing(form, launch.call, launch.round_mode))

        def finish() -> None:
            saved = {
                index: _save(path, index, entry, data)
                for index, entry in entries
                if entry.side == "output" and (data := launch.read(str(entry.name))) is not None
            }
            with path.open("r+") as file:
                file.seek(inputs_end)
                write_ending(file, saved)

        with path.open("x") as file:
            file.write(writer.heading(form))
            for index, entry in entries:
                if entry.side == "input":
                    file.write(writer.opening(entry))
                    data = self._input_data(form, launch, entry) if mode == WITH_DATA else None
                    if data is None:
                        file.write(writer.random_data(form, launch.call, entry))
                    elif self._in_side_files:
                        file.write(_save(path, index, entry, data))
                    else:
                        file.writelines(elements.lines(data, entry.spec.dtype, in_hex=self._dump == _HEX))
                    file.write("}\n")
            inputs_end = file.tell()
            write_ending(file, {})
        log.info("[gen_case] Generate %s", path)
        return finish

    def _input_data(self, form: Form, launch: _Captured, entry: Entry) -> NDArray[np.uint8] | None:
        if entry.name and entry.spec.count and (self._dump or form.flags(entry.name)):
            with _logged(f"{entry.name} of {form.op_name} gets random data, as it cannot be read"):
                return launch.read(entry.name)
        return None


start = Capture


def _save(case: Path, index: int, entry: Entry, data: NDArray[np.uint8]) -> str:
    """Writes a side file, and gives the line that names it."""
    path = case.with_name(f"{case.stem}_data{index}_{entry.side}")
    path.write_bytes(data.data)
    return f'  path: "{path.name}"\n'


def _show(form: Form, call: Operator) -> None:
    """Mode 3: logs the launch's tensors, on standard error if the program has set up no logging."""
    tensors = " ".join(writer.opening(entry) + "}" for entry in writer.entries(form, call))
    line = f"[gen_case] [tid {threading.get_native_id()}] Show [{form.op_name}] {' '.join(tensors.split())}"
    if log.isEnabledFor(logging.INFO) and log.hasHandlers():
        log.info("%s", line)
    elif log.level <= logging.INFO:
        with interrupts.suppress(OSError):
            print(line, file=sys.stderr)


@contextmanager
def _logged(what: str) -> Iterator[None]:
    try:
        yield
    except (Error, OSError, MemoryError) as error:
        interrupts.reraise()
        log.error("[gen_case] %s: %s", what, error)
