"""Each library's operator reference."""

from codegen import GENERATED
from mlupool_proto.declare import Operator, libraries, prose
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.libraries import MLUOP, Library
from mlupool_proto.declare.rules import BAD_PARAM, Rule
from mlupool_proto.libraries import catalog

_READING = """\
Each entry lists an operator as the NumPy API, the one-shot RPC and `mlupool run` offer it. Its heading is the name of
the RPC. In a shape, a name stands for the same extent wherever it appears, `_` for any extent and `*S` for any number
of axes. A failed check is `MLUOP_STATUS_BAD_PARAM` unless it names another status.

Where the real library gives a wrong result, or refuses an input that has a right one, the operator has the setting
`vendor`. It is false by default here, and always true in the C interfaces, which predict the hardware.
"""


def render() -> dict[str, str]:
    return dict(map(_page, libraries.every_library()))


def _page(library: Library) -> tuple[str, str]:
    operators = sorted(catalog.operators(library.name).values(), key=lambda operator: operator.__name__)
    index = ", ".join(f"[{operator.__name__}](#{operator.__name__.lower()})" for operator in operators)
    head = [
        f"<!-- {GENERATED} -->\n",
        f"# {library.title} operators\n",
        _READING,
        f"{library.introduction}\n",
    ]
    path = "docs/operators.md" if library.name == MLUOP else f"docs/{library.name}-operators.md"
    return path, "\n".join([*head, f"{index}\n", *map(_entry, operators)])


def _entry(operator: type[Operator]) -> str:
    form, command = array_form(operator), operator.full_name.replace("_", "-")
    rows = [(tensor.name, "input", prose.array(tensor)) for tensor in form.inputs]
    rows += [
        (one.name, "setting", f"{one.doc} {prose.choices(one)} {prose.default(one)}") for one in form.settings
    ]
    rows += [(output.name, "result", prose.array(output)) for output in form.results]
    checks = [rule for uses in operator.uses for rule in uses.declared.checks] + list(operator.all_checks)
    old = ", ".join(f"`{spelling.c_name}`" for spelling in operator.spellings)
    blocks = [
        f"## {operator.__name__}",
        f"`{operator.c_name}`, `pool.{operator.library.attribute}.{operator.python_name}`, `mlupool run {command}`",
        *prose.paragraphs(operator),
        *([f"Older spellings: {old}."] if old else []),
        "| name | role | meaning |\n| --- | --- | --- |\n"
        + "\n".join(f"| `{name}` | {role} | {_escape(text)} |" for name, role, text in rows),
        f"Checks: {'; '.join(map(_check, checks))}.",
        *(f"Workspace: `{workspace.size}` bytes." for workspace in operator.workspaces),
    ]
    if operator.gradients:
        inputs = " ".join(operator.gradients).split()
        blocks.append(
            f"In [PyTorch](pytorch.md) it has gradients for {', '.join(f'`{name}`' for name in inputs)}."
        )
    if operator.in_place:
        blocks.append(f"Works in place of {' or '.join(f'`{name}`' for name in operator.in_place)}.")
    notes = {
        "Documented:": operator.documented,
        "Inferred, and so perhaps not the vendor's behaviour:": operator.inferred,
        "Beside the real library:": operator.differences,
    }
    for title, texts in notes.items():
        blocks += [title, "\n".join(f"- {text}" for text in texts)] if texts else []
    return "\n\n".join(blocks) + "\n"


def _check(rule: Rule) -> str:
    when = f" when `{rule.when}`" if rule.when else ""
    status = f" ({rule.status.name.removeprefix('MLUOP_STATUS_')})" if rule.status != BAD_PARAM else ""
    return f"{rule.describe()}{when}{status}"


def _escape(text: str) -> str:
    return " ".join(text.split()).replace("*", r"\*").replace("|", r"\|")
