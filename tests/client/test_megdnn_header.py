"""`mlupool.megdnn` has all that its header has."""

import dataclasses
import inspect
import re
from enum import IntEnum

import pytest

from mlupool import megdnn
from tests.support.outside import read_header, shared


@pytest.fixture(scope="module")
def header():
    return read_header("megdnn_general.h")


def classes(header):
    """Each class's name, base and text."""
    found = re.findall(r"^class (\w+) : public (\w+) \{(.*?)^\};", header, re.M | re.S)
    assert len(found) == len(re.findall(r"^class ", header, re.M)) > 44
    return found


def public_part(body):
    return "".join(re.findall(r"^public:(.*?)(?=^protected:|^private:|\Z)", body, re.M | re.S))


def runnable(header, name):
    """The operators that have a class's members."""
    derived = [child for child, base, _ in classes(header) if base == name]
    return [one for child in derived for one in runnable(header, child)] or [getattr(megdnn, name)]


def in_parameters(text):
    """Their names, or None where the header gives none. What C++ fills in is returned here."""
    parameters = [one.split("=")[0].split() for one in text.split(",") if one.strip()]
    return [
        words[-1] if len(words) > 1 and words[-1].isidentifier() else None
        for words in parameters
        if "const" in words or not (words[0].endswith("&") or words[-1] == "out")
    ]


def check_methods(owner, text, name):
    for result, method, parameters in re.findall(r"([^;{}()]*[\w>&]) (\w+)\(([^)]*)\)", text):
        if method in (name, "param"):
            continue
        wanted = in_parameters(parameters)
        taken = inspect.signature(getattr(owner, method)).parameters
        if "static" not in result:
            taken = dict(list(taken.items())[1:])
        ours, more = list(taken)[: len(wanted)], list(taken.values())[len(wanted) :]
        assert [mine if theirs is None else theirs for mine, theirs in zip(ours, wanted, strict=True)] == ours
        assert all(one.default is not one.empty for one in more), (owner, method)


def without_bodies(text):
    return re.sub(r"\{[^{}]*\}", ";", text)


def test_classes_and_their_other_names(header):
    for name, base, _ in classes(header):
        assert issubclass(getattr(megdnn, name), getattr(megdnn, base))
    for alias, name in re.findall(r"^using (\w+) = (\w+);", header, re.M):
        assert getattr(megdnn, alias) is getattr(megdnn, name)


def test_members_and_the_order_of_parameters(header):
    for name, _, body in classes(header):
        public = public_part(body)
        structs = re.findall(r"^    struct (\w+) \{(.*?)^    \};", public, re.M | re.S)
        public = re.sub(r"^    struct .*?^    \};", "", public, flags=re.M | re.S)
        for operator in runnable(header, name):
            assert operator().param() == operator.Param()
            for alias in re.findall(r"using (\w+) =", public):
                assert getattr(operator, alias)
            check_methods(operator, without_bodies(public), name)
            for struct, members in structs:
                fields = re.findall(r"(\w+);", without_bodies(members))
                assert list(inspect.signature(getattr(operator, struct)).parameters) == fields
                check_methods(getattr(operator, struct), without_bodies(members), struct)


def test_params_and_their_enums(header):
    notes = shared("notes/megdnn.md").read_text()
    rows = dict(re.findall(r"^\| (\w+) \|[^|]*\|(.*)\|$", notes.partition("## Elemwise")[0], re.M))
    checked = set()
    for name, _, body in classes(header):
        for kind in re.findall(r"(?:DEF_OPR_PARAM\(|using Param = [\w:]*::)(\w+)", body):
            for operator in runnable(header, name):
                param, checked = operator.Param(), checked | {kind}
                wanted = re.findall(r"`([a-z]\w*)`", rows[kind])
                ours = [field.name for field in dataclasses.fields(param)]
                assert [one for one in ours if not re.search("_dim[1-6]", one)] == wanted
                for field, members in re.findall(r"`(\w+)` \{(.*?)\}", rows[kind]):
                    assert numbered(getattr(param, field)) == list(enumerate(members.split(", ")))
    assert checked == rows.keys() - {"Param"}


@pytest.mark.parametrize("name", ["Elemwise", "RelayoutFormat"])
def test_numbered_modes(name):
    section = shared("notes/megdnn.md").read_text().partition(f"## {name}\n")[2].partition("\n## ")[0]
    cells = ",".join(re.findall(r"^\| (\d[^|(]*)", section, re.M))
    modes = sorted((int(number), mode) for number, mode in re.findall(r"(\d+) (\w+)", cells))
    assert numbered(getattr(megdnn, name)().param.mode) == modes


def numbered(member):
    assert isinstance(member, IntEnum)
    return sorted((one.value, one.name) for one in type(member))
