"""Finds the recorded calls."""

import inspect
import json
import os
from functools import cache
from pathlib import Path

from mlupool import mluop
from mlupool_proto.libraries import catalog
from tests.support.outside import SHARED

FOLDER = Path(os.getenv("MLUPOOL_VECTORS") or SHARED / "vectors")
SUCCESS = "MLUOP_STATUS_SUCCESS"


def load(kind):
    """The cases in a folder, each with the path of its arrays."""
    return [
        {**case, "arrays": path.with_suffix(".npz")}
        for path in sorted((FOLDER / kind).glob("*.json"))
        for case in json.loads(path.read_text())
    ]


def settings(case):
    """A MegDNN or cvimath case's `param`, in which a number that JSON lacks is text."""
    return {name: float(one) if one in ("inf", "-inf", "nan") else one for name, one in case["param"].items()}


def current_name(function):
    """The function that a deprecated one stands for."""
    for operator in catalog.operators().values():
        if function in [spelling.c_name for spelling in operator.spellings]:
            return operator.c_name
        for query in operator.queries:
            if function == query.old_name:
                return query.c_name
    return function


@cache
def in_parameters(function):
    return list(inspect.signature(getattr(mluop, function)).parameters)


def null_outs(function, args):
    """The places, among a call's out-parameters, of those that are NULL."""
    outs = [value for name, value in args.items() if name not in in_parameters(function)]
    return [place for place, value in enumerate(outs) if value is None]
