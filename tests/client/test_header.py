"""The C-style API against mlu_op.h."""

import inspect
import re

import pytest

from mlupool import mluop
from tests.support.outside import read_header

# Pointers to values that a function reads, or to device memory, though neither const nor void.
NOT_OUT = {"argmax", "result_num", "group_desc"}


@pytest.fixture(scope="module")
def header():
    return read_header("mlu_op.h")


def functions(header):
    """The declarations of each function's parameters."""
    found = re.findall(r"(mluOp\w+)\s*\(([^)]*)\)\s*;", header)
    return {name: [one.strip() for one in listed.split(",")] for name, listed in found}


def name_of(parameter):
    return re.search(r"(\w+)(\[\w*\])?$", parameter)[1]


def is_out(function, parameter):
    if name_of(parameter) == "paddingFill":
        return function.startswith("mluOpGet")
    points = parameter.count("*") + parameter.count("[") - ("void" in parameter)
    return points > 0 and not parameter.startswith("const") and name_of(parameter) not in NOT_OUT


def test_the_client_has_every_function_and_no_other(header):
    declared = functions(header)
    assert len(declared) == 187
    offered = {
        name for name, value in vars(mluop).items() if re.match("mluOp", name) and inspect.isfunction(value)
    }
    assert offered == set(declared)


def test_in_parameters_have_the_headers_names_and_order(header):
    expected = {
        name: [name_of(one) for one in parameters if not is_out(name, one)]
        for name, parameters in functions(header).items()
    }
    actual = {name: list(inspect.signature(getattr(mluop, name)).parameters) for name in expected}
    assert actual == expected


def test_enums_have_the_headers_members_and_values(header):
    enums = re.findall(r"typedef enum\s*\{(.*?)\}\s*(\w+);", header, re.S)
    assert len(enums) == header.count("typedef enum")
    for body, name in enums:
        members, value = {}, -1
        for member, given in re.findall(r"(\w+)\s*(?:=\s*(-?\d+))?\s*(?:,|$)", body.strip()):
            members[member] = value = int(given) if given else value + 1
        assert {one.name: one.value for one in getattr(mluop, name)} == members
        assert {member: getattr(mluop, member) for member in members} == members
