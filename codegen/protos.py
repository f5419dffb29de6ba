"""The .proto files for the enums, the operators and their one-shot calls."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path

from codegen import GENERATED
from mlupool_proto.declare import Operator, libraries, prose
from mlupool_proto.declare.arrays import array_form
from mlupool_proto.declare.declarations import Declaration, snake_case
from mlupool_proto.declare.libraries import MLUOP, Library
from mlupool_proto.declare.parameters import Tensor, WideFloat
from mlupool_proto.declare.values import ValueType
from mlupool_proto.libraries import catalog
from mlupool_proto.types.enums import ENUMS

Row = tuple[str, str, str]
"""A field's type, name and comment."""

_SHARED = libraries.library(MLUOP).package
_PROGRAMS = "mlupool/program/v1"
_OTHER = (
    "google.protobuf.Any",
    "other",
    "An operator of another library: a message from that library's own package, such as mlupool.kneron.v1.Roll.",
)
_STATUSES = (
    "The library's own verdict is the `status` of the response. A call ends with INVALID_ARGUMENT for a tensor "
    "whose elements do not match its dims, RESOURCE_EXHAUSTED if the request or the outputs pass 64 MiB, "
    "and UNAVAILABLE if the device is lost."
)


class FieldNumbers:
    """Keeps the field numbers that the committed files have, and gives new fields the next ones."""

    def __init__(self, folder: Path) -> None:
        text = "".join(path.read_text() for path in folder.glob("*.proto"))
        self._numbers = {
            message: {name: int(number) for name, number in re.findall(r"(\w+) = (\d+);$", body, re.M)}
            for message, body in re.findall(r"^message (\w+) \{$(.*?)^\}", text, re.M | re.S)
        }

    def fields(self, message: str, rows: Iterable[Row], indent: str = "  ") -> str:
        numbers = self._numbers.setdefault(message, {})
        return "".join(
            f"{_comment([doc], indent)}{indent}{kind} {name} = "
            f"{numbers.setdefault(name, max(numbers.values(), default=0) + 1)};\n"
            for kind, name, doc in rows
        )

    def message(self, name: str, doc: Sequence[str], rows: Iterable[Row]) -> str:
        return f"{_comment(doc)}message {name} {{\n{self.fields(name, rows)}}}\n"


def render(root: Path) -> dict[str, str]:
    files: dict[str, str] = {}
    for library in libraries.every_library():
        files |= _Package(root, library).files()
    return files | {f"proto/{_PROGRAMS}/step.proto": _step(FieldNumbers(root / "proto" / _PROGRAMS))}


def _step(numbering: FieldNumbers) -> str:
    """It has a package of its own: the libraries' packages import the protocol's, and Go allows no cycle."""
    own = [
        (
            "string",
            "name",
            "What later steps call it: up to 64 letters, digits, `_` and `-`. It may be empty.",
        ),
        ("repeated Binding", "bindings", "The settings that come from earlier steps."),
    ]
    imports, requests = [f"{_PROGRAMS}/binding"], []
    for library in libraries.every_library():
        imports.append(f"{library.package.replace('.', '/')}/{library.name}_service")
        for full_name, operator in catalog.operators(library.name).items():
            kind = f"{library.package}.{operator.__name__}Request"
            requests.append((kind, full_name.replace(".", "_"), prose.paragraphs(operator)[0]))
    message = (
        _comment(["One use of an operator in a program."])
        + f"message Step {{\n{numbering.fields('Step', own)}"
        + _comment(["The operator, with the request of its one-shot call."], "  ")
        + f"  oneof operator {{\n{numbering.fields('Step', requests, '    ')}  }}\n}}\n"
    )
    return _proto_file(_PROGRAMS.replace("/", "."), imports, [message])


def _proto_file(package: str, imports: Iterable[str], blocks: Iterable[str]) -> str:
    lines = "".join(f'import "{path}.proto";\n' for path in sorted(imports))
    head = [_comment([GENERATED]), 'syntax = "proto3";\n', f"package {package};\n", lines]
    return "\n".join(filter(None, [*head, *blocks]))


class _Package:
    """One library's messages. MLU-OPS shares its package with the protocol, from which the others import."""

    def __init__(self, root: Path, library: Library) -> None:
        self._library = library
        self._folder = library.package.replace(".", "/")
        self._numbering = FieldNumbers(root / "proto" / self._folder)
        self._operators = list(catalog.operators(library.name).values())
        self._imports: set[str] = set()
        """The imports that the file being written needs so far."""

    def files(self) -> dict[str, str]:
        name, operators = self._library.name, self._operators
        declared: list[type[Declaration]] = [*catalog.descriptors(name).values(), *operators]
        if name == MLUOP:
            files = self._file("enums", [_enum(enum, f"mluOp{enum.__name__}_t. ") for enum in ENUMS])
            files |= self._file("launch", [self._launch()])
            enums = []
        else:
            used = [setting.type.enum for operator in operators for setting in array_form(operator).settings]
            used += [field.type.enum for operator in operators for field in operator.fields]
            files, enums = {}, [_own_enum(enum) for enum in dict.fromkeys(used) if enum and enum not in ENUMS]
        mirrors = [self._mirror(one) for one in declared]
        self._imports.discard(f"{self._folder}/{name}")
        files |= self._file(name, [*enums, *mirrors])
        calls = [message for operator in operators for message in self._one_shot(operator)]
        return files | self._file(f"{name}_service", [self._service(), *calls])

    def _file(self, name: str, blocks: Iterable[str]) -> dict[str, str]:
        text = _proto_file(self._library.package, self._imports, blocks)
        self._imports.clear()
        return {f"proto/{self._folder}/{name}.proto": text}

    def _shared(self, file: str, kind: str) -> str:
        """Names a type of the protocol's own package."""
        self._imports.add(f"{_SHARED.replace('.', '/')}/{file}")
        return kind if self._library.package == _SHARED else re.sub(r"(\w+)$", rf"{_SHARED}.\1", kind)

    def _type(self, kind: ValueType) -> str:
        if kind.enum in ENUMS or kind.proto.endswith("TensorDescriptor"):
            return self._shared("enums" if kind.enum else "tensor", kind.proto)
        if kind.enum:
            self._imports.add(f"{self._folder}/{self._library.name}")
        return kind.proto

    def _tensor(self, tensor: Tensor) -> Row:
        return (
            self._shared("tensor", "repeated Tensor" if tensor.many else "Tensor"),
            tensor.name,
            prose.array(tensor),
        )

    def _mirror(self, declared: type[Declaration]) -> str:
        doc = prose.paragraphs(declared)
        if issubclass(declared, Operator):
            taken = (
                "after its handle" if self._library.name == MLUOP else "on device memory, for Launch.other"
            )
            doc.append(f"The parameters of {declared.c_name} {taken}. Unset or zero stands for NULL.")
        rows = [(self._type(field.type), field.name, field.doc) for field in declared.message_fields]
        return self._numbering.message(declared.__name__, doc, rows)

    def _launch(self) -> str:
        self._imports |= {"google/protobuf/any", f"{self._folder}/{MLUOP}"}
        rows = [(one.__name__, one.python_name, f"{one.c_name}.") for one in self._operators]
        return (
            _comment(["One call of an operator on device memory."])
            + f"message Launch {{\n{_comment(['The operator and its arguments.'], '  ')}"
            + f"  oneof operator {{\n{self._numbering.fields('Launch', [*rows, _OTHER], '    ')}  }}\n}}\n"
        )

    def _service(self) -> str:
        methods = [
            f"{_comment(prose.paragraphs(operator), '  ')}  rpc {name}({name}Request) returns ({name}Response);\n"
            for operator in self._operators
            for name in [operator.__name__]
        ]
        title, name = self._library.title, self._library.service_name
        summary = f"Stateless calls of the {title} operators: inputs inline, outputs deduced and returned."
        return f"{_comment([summary, _STATUSES])}service {name} {{\n" + "\n".join(methods) + "}\n"

    def _one_shot(self, operator: type[Operator]) -> list[str]:
        form, name = array_form(operator), operator.__name__
        request = list(map(self._tensor, form.inputs))
        for setting in form.settings:
            kind = self._type(next((field.type for field in setting.fields()), setting.type))
            kind = kind if kind.startswith("repeated") else f"optional {kind}"
            request.append((kind, setting.name, f"{setting.doc} {prose.default(setting)}"))
            if isinstance(setting, WideFloat):
                doc = f"Replaces {setting.name}, whose float cannot hold every integer above 2^24."
                request.append(("optional double", setting.message_field().name, doc))
        verdict = "The library's verdict. The tensors are set only on success, which is zero."
        response = [
            (self._shared("enums", "Status"), "status", verdict),
            ("string", "reason", "Why the call failed, if it did."),
            *map(self._tensor, form.results),
        ]
        return [
            self._numbering.message(f"{name}Request", [f"The inputs and settings of {name}."], request),
            self._numbering.message(f"{name}Response", [f"The results of {name}."], response),
        ]


def _comment(paragraphs: Sequence[str], indent: str = "") -> str:
    prefix = f"{indent}// "
    filled = [textwrap.fill(text, 88, initial_indent=prefix, subsequent_indent=prefix) for text in paragraphs]
    return f"\n{indent}//\n".join(filled) + "\n"


def _enum(enum: type[IntEnum], opening: str = "", prefix: str = "") -> str:
    members = [f"  {prefix}{member.name.upper()} = {member.value};\n" for member in enum]
    if 0 not in list(enum):
        members.insert(0, f"  {prefix}{next(iter(enum)).name.rsplit('_', 2)[0]}_UNSPECIFIED = 0;\n")
    return f"{_comment([f'{opening}{enum.__doc__}'])}enum {enum.__name__} {{\n{''.join(members)}}}\n"


def _own_enum(enum: type[IntEnum]) -> str:
    """A package has one scope for all its members, so those that lack a prefix as C gives them get the enum's name."""
    has_prefix = len({member.name.split("_")[0] for member in enum}) == 1
    return _enum(enum, prefix="" if has_prefix else f"{snake_case(enum.__name__).upper()}_")
