"""`mlupool run`: a command for each operator, made from its declaration."""

import inspect
import sys
from pathlib import Path
from typing import Any

import numpy as np
import typer
from numpy.typing import NDArray

import mlupool
from mlupool.arrays import columns, inputs
from mlupool.cli import files
from mlupool.cli.parsing import Command
from mlupool.errors import CommandError
from mlupool.tools.operator_names import dashed, find
from mlupool_proto.declare import Input, Ints, libraries, prose
from mlupool_proto.declare.arrays import ArrayForm, array_form
from mlupool_proto.declare.parameters import Setting
from mlupool_proto.host import interrupts
from mlupool_proto.libraries import catalog
from mlupool_proto.types import dtypes, elements
from mlupool_proto.types.errors import Refused

HELP_FLAGS = ["-h", "--help"]

_FILES = (
    "An input is a .npy, .npz, .json or .csv file; file.npz:key; or numbers, such as 0.5,0.5,4. "
    "Only .npy and .npz hold complex or half inputs."
)
_OUTPUT = "Where to write: .npz or .json, or for one result also .npy or .csv. Without it, JSON is printed."
_ADDRESS = "The pool. By default it is MLUPOOL_ADDRESS, or else the embedded server."


def main(arguments: list[str]) -> None:
    if not arguments or arguments[0] in HELP_FLAGS:
        print("Usage: mlupool run OPERATOR [OPTIONS]\n\n`mlupool run OPERATOR --help` lists the options.")
        _list_operators()
        sys.exit(0 if arguments else 2)
    try:
        form = array_form(find(arguments[0]))
    except Refused as error:
        raise CommandError(error.reason) from None

    def command(**options: Any) -> None:
        _run(form, options)

    parameters = [*map(_input_option, form.inputs), *map(_setting_option, form.settings)]
    parameters.append(_option("output_file", Path | None, None, _OUTPUT, "--output", "-o"))
    parameters.append(_option("pool_address", str | None, None, _ADDRESS, "--address"))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    results = [f"Gives {output.name}: {prose.array(output)}" for output in form.results]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(cls=Command, help="\n\n".join([*prose.paragraphs(form.operator), *results, _FILES]))(command)
    name = f"mlupool run {dashed(form.operator.full_name)}"
    app(arguments[1:], prog_name=name, help_option_names=HELP_FLAGS)


def _list_operators() -> None:
    width = max(map(len, catalog.every_operator())) + 2
    for library in libraries.every_library():
        print(f"\n{library.title}:")
        for name, operator in sorted(catalog.operators(library.name).items()):
            print(f"  {dashed(name):<{width}}{prose.paragraphs(operator)[0].split('. ')[0].rstrip('.')}")


def _option(name: str, kind: Any, default: Any, doc: str, *flags: str, **more: Any) -> inspect.Parameter:
    option = typer.Option(default, *flags, help=doc, show_default=False, **more)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind)


def _input_option(tensor: Input) -> inspect.Parameter:
    default = ... if tensor.required else None
    kind, doc = (list[str], " Give the option once for each.") if tensor.many else (str | None, "")
    flag = f"--{dashed(tensor.name)}"
    return _option(tensor.name, kind, default, prose.array(tensor) + doc, flag, metavar="FILE")


def _setting_option(setting: Setting[Any]) -> inspect.Parameter:
    flag = f"--{dashed(setting.name)}"
    kind = {"int": int, "float": float, "bool": bool}.get(setting.type.python, str)
    doc = " ".join(filter(None, [setting.doc, prose.choices(setting), prose.default(setting)]))
    default = ... if setting.default is None else None
    return _option(
        setting.name, kind | None, default, doc, f"{flag}/--no-{flag[2:]}" if kind is bool else flag
    )


def _run(form: ArrayForm, options: dict[str, Any]) -> None:
    path, address = options.pop("output_file"), options.pop("pool_address")
    files.check_writable(path, max(1, sum(output.wanted is None for output in form.results)))
    arguments = {name: value for name, value in options.items() if value is not None}
    for setting in form.settings:
        if isinstance(setting, Ints) and setting.name in arguments:
            listed = files.read_array(options[setting.name], setting.name, 1)
            numbers = _cast(setting.name, listed, dtypes.INT64)
            arguments[setting.name] = numbers.item() if numbers.size == 1 else numbers
        elif setting.type.enum and arguments.get(setting.name, "").isdecimal():
            arguments[setting.name] = int(arguments[setting.name])
    given = {
        one: files.read_array(text, one.name, *one.usual_shape(), columns.declared(form, one, arguments))
        for one, text in form.spread(options)
    }
    texts = {one for one, source in form.spread(options) if files.is_text(source)}

    with mlupool.connect(address) as pool:
        known: dict[str, int] = {}
        arrays = {}
        for tensor, array in given.items():
            allowed = form.usual_dtypes(tensor, known, pool.figures)
            if tensor in texts and dtypes.INT32 in allowed and allowed[0] == dtypes.FLOAT:
                _refuse_large_integers(tensor.name, array)
            no_file_holds_it = allowed[0] == dtypes.BFLOAT16 and array.dtype.kind == "f"
            other_integers = array.dtype.kind in "iu" and dtypes.from_numpy(array.dtype) not in allowed
            if other_integers or no_file_holds_it or inputs.is_too_wide(array.dtype, allowed):
                array = _cast(tensor.name, array, inputs.usual_dtype(allowed, array))
            arrays[tensor.name] = array = inputs.to_ndarray(tensor.name, array, inputs.plain_dtype)
            known[tensor.name] = dtypes.from_numpy(array.dtype)
        results = pool.operator(form.operator.full_name)(**arguments | form.gather(arrays))
    files.write_arrays(form.name_results(results), path)


def _refuse_large_integers(name: str, numbers: NDArray[Any]) -> None:
    """Refuses integers in text that float32 would round. Guessing int32 is no safer, as its sums would wrap."""
    try:
        elements.cast(numbers, dtypes.INT32)
    except Refused:  # They can only be floats.
        interrupts.reraise()
        return
    if (rounded := numbers[numbers.astype(np.float32) != numbers]).size:
        raise Refused(
            f"{name}: float32 would round {rounded[0]:.0f}, and text does not say whether int32 is meant; "
            "give a .npy file of either type"
        )


def _cast(name: str, array: NDArray[Any], dtype: int) -> NDArray[Any]:
    try:
        return elements.cast(array, dtype)
    except Refused as error:
        raise Refused(f"cannot use --{dashed(name)}: {error.reason}") from None
